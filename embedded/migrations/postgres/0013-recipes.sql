-- The chains of steps that an account has saved in the console. They hold no passwords.
create table recipes (
  id text collate "C" primary key,
  account_id text collate "C" not null references accounts (id),
  name text collate "C" not null,
  steps text collate "C" not null,
  secret_keys text collate "C" not null,
  updated_at bigint not null
);
create unique index recipes_by_account on recipes (account_id, name);
