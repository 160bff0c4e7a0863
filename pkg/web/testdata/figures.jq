# Works out from the ledger's lines alone what `crew-ledger stats`, `cost --by $what` and the report print.
def sum(f): map(f) | add // 0;
def count(f): map(select(f)) | length;
def per(n): if n == 0 then null else . / n end;
def well: .outcome | IN("done", "blocked", "approved", "rejected", "passed", "landed");
def share(kind):
  (.tokens | {input, output: (.output * 5), cache_read: (.cache_read / 20), cache_write: (.cache_write * 1.25)}) as $weights
  | (.cost_usd // 0) * $weights[kind] / ([$weights[]] | add);

sort_by(.seq) | map(.at = (.time | fromdate)) | . as $all
| ($since | fromdate) as $from
| INDEX(.[] | select(.claim); .run) as $claims
| INDEX(.[] | select(.type == "task.added"); .task) as $tasks
# A task is ready from the last thing that happened before the claim to it, or to what it is after.
| def ready($claim): $tasks["\($claim.task)"].spec.after as $after | [$all[] | select(.seq < $claim.seq) | select(
    .task == $claim.task and (.type == "task.added" or .outcome) or .type == "task.done" and (.task | IN($after[]))) | .at] | max;
  map(select(.outcome and .at >= $from) | $claims["\(.run)"] as $c | . + {
    role: (.role // "(\($c.claim.step))"), project: ($c.claim.project // "none"), model: $c.claim.model, day: .time[:10],
    slot: (if $c.claim.apart then 0 else .at - $c.at end), claim: $c, author: $tasks["\(.task)"].role
  }) as $runs
| ($runs | map(select(.type == "run.ended"))) as $agents
| if $what == "stats" then
    $runs | group_by(.role)[] | .[0].role as $role | length as $n | ($runs | map(select(.author == $role).score // empty)) as $scores | {
      role: $role, runs: $n, success_rate: (count(well) / $n), timeout_rate: (count(.outcome == "timeout") / $n),
      seconds: sum(.seconds), mean_seconds: (sum(.seconds) / $n), mean_wait_seconds: (sum(.claim.at - ready(.claim)) / $n),
      reviews: ($scores | length), mean_score: ($scores | add | per($scores | length)),
      slot_use: (sum(.slot) / $slots / (($now | fromdate) - ([$from, $all[0].at] | max)))
    }
  elif $what == "night" then $agents | {
      landed: ($runs | count(.outcome == "landed")), runs: length, cost: sum(.cost_usd), reread: sum(share("cache_read")),
      dearest: (group_by(.task) | max_by(sum(.cost_usd))[0].task)
    }
  else
    $agents | group_by(.[$what])[] | sum(.turns) as $turns | sum(select(.cost_usd).turns) as $priced | {
      ($what): .[0][$what], runs: length, unknown_cost_runs: count(.cost_usd == null), cost_usd: (map(.cost_usd) | add),
      tokens: ([("input", "output", "cache_read", "cache_write") as $k | {($k): sum(.tokens[$k])}] | add),
      split_usd: ([("input", "output", "cache_read", "cache_write") as $k | {($k): sum(share($k))}] | add),
      wasted_usd: sum(select(well | not).cost_usd), turns: $turns, cost_per_turn_usd: (sum(.cost_usd) | per($priced)),
      context_per_turn: (sum(.tokens | .input + .cache_read + .cache_write) | per($turns))
    }
  end
