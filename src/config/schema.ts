import { type Static, type TProperties, Type } from "@sinclair/typebox";
import { ENGINE_NAMES } from "../core/engine-names";
import type { TierLimits } from "../core/tiers";
import { choice, choices, flag, groups, hosts, integer, path, positive, secret, text } from "./kinds";

export { parseListen } from "./addresses";

export const DEFAULT_CLAMD_ADDRESS = "/run/clamav/clamd.ctl";

// clamd cannot scan 2 GiB.
const MAX_FILE_MB = 2047;
// Timers overflow after 24 days.
const MAX_SECONDS = 7 * 24 * 3600;
const MAX_DAYS = 36_500;
const MAX_NUMBER = 1_000_000_000;

function tier(limits: TierLimits) {
  return Type.Object({
    api_access: flag(limits.api_access, "Whether accounts of this tier may have keys and use the API."),
    max_file_mb: integer(limits.max_file_mb, 1, MAX_FILE_MB, "The largest upload."),
    bulk_max: integer(limits.bulk_max, 0, 10_000, "Items in one bulk request; 0 allows no bulk requests."),
    job_files_max: integer(limits.job_files_max, 1, 10_000, "Inputs and assets of one job."),
    daily_conversions: integer(
      limits.daily_conversions,
      0,
      MAX_NUMBER,
      "Conversions per account and UTC day; 0 is unlimited.",
    ),
    max_stored_mb: integer(
      limits.max_stored_mb,
      0,
      MAX_NUMBER,
      "All of one account's uploads and results; 0 is unlimited.",
    ),
    retention_hours: positive(limits.retention_hours, MAX_DAYS * 24, "How long uploads and results are kept."),
  });
}

function workers<More extends TProperties>(seconds: number, memoryMb: number, outputMb: number, more: More) {
  return Type.Object({
    slots: integer(0, 0, 1024, "Conversions that run at once; 0 derives it from the machine's cores and memory."),
    quick_slots: integer(
      0,
      0,
      1024,
      "Further slots, for quick conversions only; 0 derives it, or means none if slots is set.",
    ),
    timeout_seconds: positive(seconds, MAX_SECONDS, "How long one conversion may run."),
    memory_mb: integer(memoryMb, 1, MAX_NUMBER, "The memory that one engine process may use."),
    max_output_mb: integer(outputMb, 1, MAX_NUMBER, "The largest file that an engine may write."),
    ...more,
  });
}

/** Validation, the environment variables, config.example.toml and the table in the docs all come from this. */
export const CONFIG_SCHEMA = Type.Object({
  data_dir: path(
    "./data",
    "Holds the database and stored files. Relative to the config file; for the one in /etc the default is /var/lib/convertd.",
  ),
  sandbox: choice(
    ["auto", "required", "off"],
    "Where bubblewrap cannot run, auto warns and runs engines without it, and required refuses to start.",
  ),
  keep_warm: choices(
    ENGINE_NAMES,
    "Engines that start with the server and stay running. The others start when an upload or a job needs them.",
  ),
  instance_secret: secret(
    "Signs and encrypts. A cluster's nodes need the same one. Unset: generated, in the data directory.",
  ),
  database: Type.Object({
    url: secret("A postgres:// URL, which makes this a node of a cluster. Unset: SQLite, in the data directory."),
    lease_seconds: integer(
      30,
      10,
      3600,
      "In a cluster, how long a worker may be silent before its jobs go to another.",
    ),
    connections: integer(5, 3, 100, "In a cluster, the most connections that this node opens to PostgreSQL."),
  }),
  server: Type.Object({
    listen: text("127.0.0.1:8080", "Where to listen. 0.0.0.0 is every interface; port 0 picks a free one.", "listen"),
    public_url: text("", "The address that clients use behind a reverse proxy. Unset: that of each request.", "url"),
    trusted_proxies: Type.Array(Type.String(), {
      default: [],
      description: "The reverse proxies whose X-Forwarded-For header tells the client's address.",
      expected: 'a list of IP addresses and ranges, such as ["127.0.0.1", "10.0.0.0/8", "fd00::/8"]',
      ranges: true,
    }),
    shutdown_seconds: integer(20, 0, MAX_SECONDS, "How long running conversions may take to finish on a stop."),
    stall_seconds: integer(75, 5, 255, "How long a client may read nothing of an answer before it is dropped."),
    tls_certificate: path("", "A PEM certificate chain. With tls_key, the service speaks HTTPS only."),
    tls_key: path("", "The certificate's PEM private key."),
  }),
  storage: Type.Object({
    driver: choice(
      ["disk", "s3", "minio"],
      "Where files are kept: in the data directory, in an S3 bucket, or in a MinIO that convertd starts and supervises.",
    ),
    s3: Type.Object({
      endpoint: text("", "The S3 service, as convertd reaches it. Unset: Amazon S3.", "url"),
      bucket: text("", "Created if it is missing. May be shared: convertd deletes only its own objects."),
      access_key: secret("The access key id."),
      secret_key: secret("The secret access key."),
      session_token: secret("The session token of temporary keys."),
      region: text("us-east-1", "The region that requests are signed for."),
      public_endpoint: text("", "The S3 service, as clients reach it, for presigned URLs. Unset: endpoint.", "url"),
      path_style: flag(true, "Put the bucket in the URL's path instead of its host name."),
    }),
    minio: Type.Object({
      binary: path("", "The MinIO executable. Unset: minio beside convertd, then on PATH."),
      listen: text("", "Where MinIO listens. Unset: a free port on 127.0.0.1, kept across restarts.", "listen"),
      public_endpoint: text("", "MinIO as clients reach it, for presigned URLs. Unset: where it listens.", "url"),
    }),
  }),
  antivirus: Type.Object({
    mode: choice(
      ["auto", "required", "off"],
      "auto is required once an address is set or clamd has ever answered; until then it warns that nothing is scanned.",
    ),
    address: text("", `Where clamd listens. Unset: ${DEFAULT_CLAMD_ADDRESS} is tried.`, "socket"),
    timeout_seconds: positive(600, MAX_SECONDS, "How long one scan may take."),
  }),
  limits: Type.Object({
    requests_per_minute: integer(60, 0, MAX_NUMBER, "For each key without a rate of its own; 0 is unlimited."),
    conversions_per_minute: integer(5, 0, MAX_NUMBER, "For each key without a rate of its own; 0 is unlimited."),
    account_requests_per_minute: integer(0, 0, MAX_NUMBER, "For all of an account's keys together; 0 is unlimited."),
    account_conversions_per_minute: integer(
      0,
      0,
      MAX_NUMBER,
      "For all of an account's keys and its console together; 0 is unlimited.",
    ),
    failed_sign_ins_per_name: integer(5, 1, MAX_NUMBER, "Wrong passwords a minute for one account's name."),
    failed_sign_ins_per_address: integer(30, 1, MAX_NUMBER, "Wrong passwords a minute from one client's address."),
    queue_length: integer(100_000, 1, MAX_NUMBER, "Conversions that may wait; more are refused with queue_full."),
    queue_reserve: integer(
      1000,
      0,
      MAX_NUMBER,
      "Conversions that each account may have waiting even when others have filled the queue.",
    ),
    open_uploads: integer(1000, 1, MAX_NUMBER, "Uploads that one account may have presigned and not finalized."),
    record_days: integer(90, 1, MAX_DAYS, "How long the record of a conversion is kept."),
  }),
  tiers: Type.Object({
    free: tier({
      api_access: false,
      max_file_mb: 10,
      bulk_max: 0,
      job_files_max: 5,
      daily_conversions: 5,
      max_stored_mb: 1024,
      retention_hours: 24,
    }),
    pro: tier({
      api_access: true,
      max_file_mb: 500,
      bulk_max: 20,
      job_files_max: 200,
      daily_conversions: 0,
      max_stored_mb: 102_400,
      retention_hours: 168,
    }),
    max: tier({
      api_access: true,
      max_file_mb: 2047,
      bulk_max: 100,
      job_files_max: 1000,
      daily_conversions: 0,
      max_stored_mb: 1_048_576,
      retention_hours: 168,
    }),
  }),
  workers: Type.Object({
    image: workers(120, 4096, 4096, {
      max_megapixels: positive(268, MAX_NUMBER, "The largest picture, in or out, with all frames counted."),
      jobs_per_worker: integer(
        1000,
        1,
        MAX_NUMBER,
        "Calls after which a warm worker is replaced. A conversion makes one or more.",
      ),
      idle_seconds: positive(300, MAX_SECONDS, "How long a warm worker waits for work before it exits."),
    }),
    audio: workers(300, 1024, 8192, {}),
    video: workers(600, 4096, 16_384, {}),
    document: workers(300, 4096, 4096, {
      font_dir: path("", "A folder of fonts to use beside the system's. Relative to the config file."),
      max_megapixels: positive(268, MAX_NUMBER, "The largest picture of one page."),
      jobs_per_worker: integer(
        200,
        1,
        MAX_NUMBER,
        "Calls after which a warm worker is replaced. A conversion makes one or more.",
      ),
      idle_seconds: positive(600, MAX_SECONDS, "How long a warm LibreOffice waits for work before it exits."),
    }),
    archive: workers(1800, 2048, 16_384, {
      max_entries: integer(500_000, 1, MAX_NUMBER, "The most files, folders and links in one archive."),
      max_unpacked_mb: integer(16_384, 1, MAX_NUMBER, "The most that one archive may unpack to."),
    }),
  }),
  console: Type.Object({
    enabled: flag(true, "Serves the web console at /, and its API at /api/v1."),
    conversions_per_minute: integer(0, 0, MAX_NUMBER, "For each account in the console; 0 is unlimited."),
    passwords: flag(true, "Whether people may sign in with a password. Switching it off needs oidc.issuer."),
  }),
  oidc: Type.Object({
    issuer: text("", "The OpenID Connect provider through which people sign in to the console.", "url"),
    client_id: text("", "The id of convertd's client at the provider."),
    client_secret: secret("That client's secret. Unset: a public client."),
    client_auth: choice(["basic", "post"], "How the secret is sent: as client_secret_basic or client_secret_post."),
    ca_file: path("", "PEM certificates to trust for the provider, in place of the public authorities."),
    label: text("single sign-on", 'What the button calls the provider, after "Sign in with".'),
    scopes: Type.Array(Type.String({ pattern: "^[!-~]+$" }), {
      default: ["profile", "email"],
      description: "What to ask for beside openid. Some providers send groups only for a scope of that name.",
      expected: 'a list of scopes, such as ["profile", "groups"]',
    }),
    name_claim: text("preferred_username", "The claim that a new account is named after."),
    groups_claim: text("groups", "The claim that lists a person's groups. Dots lead into an object."),
    required_groups: groups("Only members of one of these may sign in. Empty: all whom the provider admits."),
    admin_groups: groups("Their members are admins, and others are not. Empty: admins are chosen in convertd."),
    max_groups: groups("Their members get the max tier."),
    pro_groups: groups("Their members get the pro tier. With this and max_groups empty, admins set the tiers."),
    default_tier: choice(["free", "pro", "max"], "The tier of someone whose groups give none."),
    session_hours: positive(12, 168, "How long a session lasts before the provider is asked again."),
    timeout_seconds: positive(10, 60, "How long the provider may take over each half of a sign-in."),
  }),
  gotenberg: Type.Object({
    listen: text("", "Opens a second port, which speaks Gotenberg 8's API. Unset: there is none.", "listen"),
    account: text("", "Runs that port's requests that send no key as this account, with no rate limit."),
  }),
  webhooks: Type.Object({
    allowed_hosts: hosts("The only hosts that webhooks are sent to.", "hooks.example.org"),
  }),
  fetch: Type.Object({
    allowed_hosts: hosts(
      "The only hosts that web addresses, the files that a page names, and Gotenberg's downloadFrom files are fetched from.",
      "cdn.example.org",
    ),
    max_file_mb: integer(20, 1, MAX_FILE_MB, "The largest file that is fetched."),
    max_job_mb: integer(100, 1, MAX_NUMBER, "The most that is fetched for one job."),
    max_job_requests: integer(500, 1, MAX_NUMBER, "Requests for one job, with each redirect counted."),
    max_redirects: integer(5, 0, 20, "Redirects that are followed for one address."),
    timeout_seconds: positive(10, MAX_SECONDS, "How long one address may take, with its redirects."),
  }),
  log: Type.Object({
    level: choice(["info", "debug", "warn", "error"], "The least severe level that is logged."),
    format: choice(["auto", "json", "text"], "auto is text on a terminal, and JSON lines elsewhere."),
  }),
  metrics: Type.Object({
    token: secret("Serves /metrics to a scraper that sends this as its bearer token."),
    public: flag(false, "Serves /metrics to anyone. With neither this nor a token, there is no /metrics."),
  }),
});

/** Every key is present, and `""` means unset. */
export type Config = Static<typeof CONFIG_SCHEMA>;
