-- Where a job's result is to be sent. It moves from the job to its delivery when the job ends, and is wiped after that.
alter table jobs add column callback text;
alter table deliveries add column callback text;
