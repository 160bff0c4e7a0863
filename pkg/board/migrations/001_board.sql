-- Every table but outbox is derived from event. The JSON columns hold the events' payloads.
CREATE TABLE event (
  seq INTEGER PRIMARY KEY, time INTEGER, type TEXT, task INTEGER, role TEXT, line TEXT
);
CREATE INDEX event_task ON event (task) WHERE task > 0;
CREATE INDEX event_type ON event (type);
CREATE INDEX event_role ON event (role) WHERE role != '';

-- waits counts unfinished rows of dep; dependants, the tasks directly after this one.
CREATE TABLE task (
  id INTEGER PRIMARY KEY, status TEXT, role TEXT, project TEXT, priority INTEGER,
  waits INTEGER, dependants INTEGER, key TEXT, lease INTEGER, state TEXT, result TEXT, spec TEXT
);
CREATE INDEX task_status ON task (status, waits, role, project);
CREATE INDEX task_ready ON task (role, project, priority, dependants DESC) WHERE status = 'open' AND waits = 0;
CREATE INDEX task_key ON task (key) WHERE key IS NOT NULL AND status NOT IN ('done', 'cancelled');
CREATE INDEX task_lease ON task (lease) WHERE lease IS NOT NULL;

-- An epic needs its parts.
CREATE TABLE dep (task INTEGER, needs INTEGER, part INTEGER, PRIMARY KEY (task, needs)) WITHOUT ROWID;
CREATE INDEX dep_needs ON dep (needs, part);

CREATE TABLE run (
  id INTEGER PRIMARY KEY, task INTEGER, role TEXT, project TEXT, ended INTEGER, waited REAL,
  claim TEXT, start TEXT, verdict TEXT, ending TEXT
);
CREATE INDEX run_ended ON run (ended);
CREATE INDEX run_task ON run (task);
CREATE INDEX run_role ON run (role);

-- Running totals, so that no report scans history: of each run, each day and each task. They
-- share the columns from runs on, which are those of Total.
CREATE TABLE run_total (
  ended INTEGER, task INTEGER, day TEXT, role TEXT, project TEXT, model TEXT,
  runs, unknown, cost, charged, wasted, input, output, cache_read, cache_write, input_usd, output_usd,
  cache_read_usd, cache_write_usd, turns, priced_turns, well, timeouts, seconds, slot_seconds, waited, reviews, points
);
CREATE INDEX run_total_ended ON run_total (ended);
CREATE INDEX run_total_task ON run_total (task);
CREATE TABLE total (
  day TEXT, role TEXT, project TEXT, model TEXT,
  runs, unknown, cost, charged, wasted, input, output, cache_read, cache_write, input_usd, output_usd,
  cache_read_usd, cache_write_usd, turns, priced_turns, well, timeouts, seconds, slot_seconds, waited, reviews, points,
  PRIMARY KEY (day, role, project, model)
) WITHOUT ROWID;
CREATE TABLE task_total (
  task INTEGER PRIMARY KEY, began INTEGER, ended INTEGER,
  runs, unknown, cost, charged, wasted, input, output, cache_read, cache_write, input_usd, output_usd,
  cache_read_usd, cache_write_usd, turns, priced_turns, well, timeouts, seconds, slot_seconds, waited, reviews, points
);
CREATE INDEX task_total_cost ON task_total (cost DESC, task, began, ended);

-- The few events that reports list, by their Mark.
CREATE TABLE mark (kind TEXT, time INTEGER, seq INTEGER, PRIMARY KEY (kind, time, seq)) WITHOUT ROWID;

CREATE TABLE counter (name TEXT PRIMARY KEY, n INTEGER) WITHOUT ROWID;

CREATE TABLE entry (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE hold (scope TEXT, key TEXT, hold TEXT, PRIMARY KEY (scope, key)) WITHOUT ROWID;

CREATE TABLE question (id INTEGER PRIMARY KEY, open INTEGER, question TEXT);
CREATE INDEX question_open ON question (open);

-- What is committed but not yet in a Maildir: a message to deliver, or (raw is null) one to mark read.
CREATE TABLE outbox (id INTEGER PRIMARY KEY, box TEXT, key TEXT, raw BLOB);
