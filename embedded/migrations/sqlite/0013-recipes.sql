-- The chains of steps that an account has saved in the console. They hold no passwords.
create table recipes (
  id text primary key,
  account_id text not null references accounts (id),
  name text not null,
  steps text not null,
  secret_keys text not null,
  updated_at integer not null
) strict;
create unique index recipes_by_account on recipes (account_id, name);
