-- A lane holds one account's deliveries to one receiver. Those that wait already share one lane for each account.
alter table deliveries add column lane text not null default '';
update deliveries set lane = account_id where next_at is not null;
create index deliveries_by_lane on deliveries (lane, next_at) where next_at is not null;
drop index deliveries_due;
