-- Who an account is at an OpenID Connect provider.
create table identities (
  account_id text collate "C" primary key references accounts (id),
  issuer text collate "C" not null,
  subject text collate "C" not null
);
create unique index identities_by_subject on identities (issuer, subject);
