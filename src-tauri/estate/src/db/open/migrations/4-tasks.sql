-- open is 1 until the task is stopped or integrated. busy is 1 while a worker or a process has it.
CREATE TABLE tasks (project TEXT NOT NULL, id TEXT NOT NULL, open INTEGER NOT NULL, busy INTEGER NOT NULL, doc TEXT NOT NULL, UNIQUE (project, id));
CREATE INDEX tasks_busy ON tasks (busy) WHERE busy = 1;
