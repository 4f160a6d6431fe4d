-- Who an account is at an OpenID Connect provider.
create table identities (
  account_id text primary key references accounts (id),
  issuer text not null,
  subject text not null
) strict, without rowid;
create unique index identities_by_subject on identities (issuer, subject);
