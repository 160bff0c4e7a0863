-- Which tasks have which three characters in a row, as of the event that the counter 'indexed' names.
CREATE VIRTUAL TABLE search USING fts5(text, tokenize = trigram, detail = none, content = '', contentless_delete = 1);
