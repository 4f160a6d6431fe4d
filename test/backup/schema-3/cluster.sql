SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE SCHEMA pgboss;

CREATE TYPE pgboss.job_state AS ENUM (
    'created',
    'retry',
    'active',
    'completed',
    'cancelled',
    'failed'
);

CREATE FUNCTION pgboss.create_queue(queue_name text, options jsonb) RETURNS void
    LANGUAGE plpgsql
    AS $_$
    DECLARE
      tablename varchar := CASE WHEN options->>'partition' = 'true'
                            THEN 'j' || encode(sha224(queue_name::bytea), 'hex')
                            ELSE 'job_common'
                            END;
      queue_created_on timestamptz;
    BEGIN

      WITH q as (
        INSERT INTO pgboss.queue (
          name,
          policy,
          retry_limit,
          retry_delay,
          retry_backoff,
          retry_delay_max,
          expire_seconds,
          retention_seconds,
          deletion_seconds,
          warning_queued,
          dead_letter,
          partition,
          table_name,
          heartbeat_seconds,
          notify,
          created_on,
          updated_on
        )
        VALUES (
          queue_name,
          options->>'policy',
          COALESCE((options->>'retryLimit')::int, 2),
          COALESCE((options->>'retryDelay')::int, 0),
          COALESCE((options->>'retryBackoff')::bool, false),
          (options->>'retryDelayMax')::int,
          COALESCE((options->>'expireInSeconds')::int, 900),
          COALESCE((options->>'retentionSeconds')::int, 1209600),
          COALESCE((options->>'deleteAfterSeconds')::int, 604800),
          COALESCE((options->>'warningQueueSize')::int, 0),
          options->>'deadLetter',
          COALESCE((options->>'partition')::bool, false),
          tablename,
          (options->>'heartbeatSeconds')::int,
          COALESCE((options->>'notify')::bool, false),
          pgboss.job_now(),
          pgboss.job_now()
        )
        ON CONFLICT DO NOTHING
        RETURNING created_on
      )
      SELECT created_on into queue_created_on from q;

      IF queue_created_on IS NULL OR options->>'partition' IS DISTINCT FROM 'true' THEN
        RETURN;
      END IF;

      EXECUTE format('CREATE TABLE pgboss.%I (LIKE pgboss.job INCLUDING DEFAULTS)', tablename);

      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD PRIMARY KEY (name, id)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue (name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED$cmd$, tablename);

      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i11 ON pgboss.job (name, priority DESC, created_on, start_after) WHERE state < 'active' AND NOT blocked$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i4 ON pgboss.job (name, singleton_on, COALESCE(singleton_key, '')) WHERE state <> 'cancelled' AND singleton_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i7 ON pgboss.job (name, group_id) WHERE state = 'active' AND group_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i9 ON pgboss.job (name, id) WHERE blocking AND state = 'completed'$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i12 ON pgboss.job (source_root_id) WHERE source_root_id IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i13 ON pgboss.job (name, singleton_key) WHERE state = 'created' AND upsert_by_key$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i14 ON pgboss.job (name, state, blocked, start_after) WHERE state IN ('created', 'retry', 'active', 'failed')$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i15 ON pgboss.job (name, created_on)$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i16 ON pgboss.job (name, completed_on) WHERE completed_on IS NOT NULL$cmd$, tablename);
      EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i17 ON pgboss.job (name, singleton_key, created_on) WHERE state < 'active' AND singleton_key IS NOT NULL$cmd$, tablename);

      IF options->>'policy' = 'short' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i1 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'created' AND policy = 'short'$cmd$, tablename);
      ELSIF options->>'policy' = 'singleton' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i2 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state = 'active' AND policy = 'singleton'$cmd$, tablename);
      ELSIF options->>'policy' = 'stately' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i3 ON pgboss.job (name, state, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'stately'$cmd$, tablename);
      ELSIF options->>'policy' = 'exclusive' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i6 ON pgboss.job (name, COALESCE(singleton_key, '')) WHERE state <= 'active' AND policy = 'exclusive'$cmd$, tablename);
      ELSIF options->>'policy' = 'key_strict_fifo' THEN
        EXECUTE pgboss.job_table_format($cmd$CREATE UNIQUE INDEX job_i8 ON pgboss.job (name, singleton_key) WHERE state IN ('active', 'retry', 'failed') AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$CREATE INDEX job_i10 ON pgboss.job (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE state < 'active' AND NOT blocked AND policy = 'key_strict_fifo'$cmd$, tablename);
        EXECUTE pgboss.job_table_format($cmd$ALTER TABLE pgboss.job ADD CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK (NOT (policy = 'key_strict_fifo' AND singleton_key IS NULL))$cmd$, tablename);
      END IF;

      EXECUTE format('ALTER TABLE pgboss.%I ADD CONSTRAINT cjc CHECK (name=%L)', tablename, queue_name);
      EXECUTE format('ALTER TABLE pgboss.job ATTACH PARTITION pgboss.%I FOR VALUES IN (%L)', tablename, queue_name);
    END;
    $_$;

CREATE FUNCTION pgboss.delete_queue(queue_name text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      v_table varchar;
      v_partition bool;
    BEGIN
      
      SELECT table_name, partition
      FROM pgboss.queue
      WHERE name = queue_name
      INTO v_table, v_partition;

      IF v_partition THEN
        EXECUTE format('DROP TABLE IF EXISTS pgboss.%I', v_table);
      ELSE
        EXECUTE format('DELETE FROM pgboss.%I WHERE name = %L', v_table, queue_name);
      END IF;
    
      DELETE FROM pgboss.queue WHERE name = queue_name;
    END;
    $$;

CREATE FUNCTION pgboss.job_now() RETURNS timestamp with time zone
    LANGUAGE sql STABLE
    AS $$
      SELECT pg_catalog.now();
    $$;

CREATE FUNCTION pgboss.job_table_format(command text, table_name text) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
      SELECT format(
        regexp_replace(
          regexp_replace(command, '\.job\y', '.%1$I', 'g'),
          '\yjob_i(\d+)', '%1$s_i\1', 'g'
        ),
        table_name
      );
    $_$;

CREATE FUNCTION pgboss.job_table_run(command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    DECLARE
      tbl RECORD;
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        EXECUTE pgboss.job_table_format(command, tbl_name);
        RETURN;
      END IF;

      EXECUTE pgboss.job_table_format(command, 'job_common');

      FOR tbl IN SELECT table_name FROM pgboss.queue WHERE partition = true
      LOOP
        EXECUTE pgboss.job_table_format(command, tbl.table_name);
      END LOOP;
    END;
    $$;

CREATE FUNCTION pgboss.job_table_run_async(command_name text, version integer, command text, tbl_name text DEFAULT NULL::text, queue_name text DEFAULT NULL::text) RETURNS void
    LANGUAGE plpgsql
    AS $$
    BEGIN
      IF queue_name IS NOT NULL THEN
        SELECT table_name INTO tbl_name FROM pgboss.queue WHERE name = queue_name;
      END IF;

      IF tbl_name IS NOT NULL THEN
        INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
        VALUES (
          command_name,
          version,
          'pending',
          queue_name,
          tbl_name,
          pgboss.job_table_format(command, tbl_name)
        );
        RETURN;
      END IF;

      INSERT INTO pgboss.bam (name, version, status, queue, table_name, command)
      SELECT
        command_name,
        version,
        'pending',
        NULL,
        'job_common',
        pgboss.job_table_format(command, 'job_common')
      UNION ALL
      SELECT
        command_name,
        version,
        'pending',
        queue.name,
        queue.table_name,
        pgboss.job_table_format(command, queue.table_name)
      FROM pgboss.queue
      WHERE partition = true;
    END;
    $$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE pgboss.bam (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    version integer NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    queue text,
    table_name text NOT NULL,
    command text NOT NULL,
    error text,
    created_on timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone
);

CREATE TABLE pgboss.instance (
    id uuid NOT NULL,
    name text,
    host text NOT NULL,
    pid integer NOT NULL,
    version text NOT NULL,
    node_version text NOT NULL,
    application_name text,
    heartbeat_seconds integer NOT NULL,
    supervise boolean NOT NULL,
    schedule boolean NOT NULL,
    migrate boolean NOT NULL,
    persist_queue_stats boolean NOT NULL,
    persist_warnings boolean NOT NULL,
    pool_max integer,
    pool_total integer,
    pool_idle integer,
    pool_waiting integer,
    workers jsonb DEFAULT '[]'::jsonb NOT NULL,
    metrics jsonb,
    config jsonb DEFAULT '{}'::jsonb NOT NULL,
    crash_restarts integer DEFAULT 0 NOT NULL,
    crash_restarts_since timestamp with time zone,
    started_on timestamp with time zone DEFAULT now() NOT NULL,
    heartbeat_on timestamp with time zone DEFAULT now() NOT NULL,
    stopped_on timestamp with time zone
);

CREATE TABLE pgboss.job (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean
)
PARTITION BY LIST (name);

CREATE TABLE pgboss.job_common (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    priority integer DEFAULT 0 NOT NULL,
    data jsonb,
    state pgboss.job_state DEFAULT 'created'::pgboss.job_state NOT NULL,
    retry_limit integer DEFAULT 2 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    retry_delay integer DEFAULT 0 NOT NULL,
    retry_backoff boolean DEFAULT false NOT NULL,
    retry_delay_max integer,
    expire_seconds integer DEFAULT 900 NOT NULL,
    deletion_seconds integer DEFAULT 604800 NOT NULL,
    singleton_key text,
    singleton_on timestamp without time zone,
    group_id text,
    group_tier text,
    start_after timestamp with time zone DEFAULT now() NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    started_on timestamp with time zone,
    completed_on timestamp with time zone,
    keep_until timestamp with time zone DEFAULT (now() + '336:00:00'::interval) NOT NULL,
    output jsonb,
    dead_letter text,
    policy text,
    heartbeat_on timestamp with time zone,
    heartbeat_seconds integer,
    blocked boolean DEFAULT false NOT NULL,
    blocking boolean DEFAULT false NOT NULL,
    pending_dependencies integer DEFAULT 0 NOT NULL,
    source_name text,
    source_id uuid,
    source_created_on timestamp with time zone,
    source_retry_count integer,
    source_output jsonb,
    source_root_id uuid,
    trace_context jsonb,
    upsert_by_key boolean,
    CONSTRAINT job_key_strict_fifo_singleton_key_check CHECK ((NOT ((policy = 'key_strict_fifo'::text) AND (singleton_key IS NULL))))
);

CREATE TABLE pgboss.job_dependency (
    child_name text NOT NULL,
    child_id uuid NOT NULL,
    parent_name text NOT NULL,
    parent_id uuid NOT NULL
);

CREATE TABLE pgboss.queue (
    name text NOT NULL,
    policy text NOT NULL,
    retry_limit integer NOT NULL,
    retry_delay integer NOT NULL,
    retry_backoff boolean NOT NULL,
    retry_delay_max integer,
    expire_seconds integer NOT NULL,
    retention_seconds integer NOT NULL,
    deletion_seconds integer NOT NULL,
    dead_letter text,
    partition boolean NOT NULL,
    table_name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    blocked_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    warning_queued integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    retained_count integer,
    retained_on timestamp with time zone,
    created_delta integer DEFAULT 0 NOT NULL,
    completed_delta integer DEFAULT 0 NOT NULL,
    failed_delta integer DEFAULT 0 NOT NULL,
    delta_on timestamp with time zone,
    delta_seconds integer,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    ready_history integer[] DEFAULT '{}'::integer[] NOT NULL,
    heartbeat_seconds integer,
    notify boolean DEFAULT false NOT NULL,
    paused_on timestamp with time zone,
    singletons_active text[],
    monitor_claim_on timestamp with time zone,
    monitor_on timestamp with time zone,
    maintain_on timestamp with time zone,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT queue_check CHECK ((dead_letter IS DISTINCT FROM name))
);

CREATE TABLE pgboss.queue_stats (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
)
PARTITION BY RANGE (captured_on);

CREATE TABLE pgboss.queue_stats_20261225 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.queue_stats_20261226 (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    deferred_count integer DEFAULT 0 NOT NULL,
    queued_count integer DEFAULT 0 NOT NULL,
    ready_count integer DEFAULT 0 NOT NULL,
    active_count integer DEFAULT 0 NOT NULL,
    failed_count integer DEFAULT 0 NOT NULL,
    total_count integer DEFAULT 0 NOT NULL,
    created_delta integer,
    completed_delta integer,
    failed_delta integer,
    delta_seconds integer,
    delta_on timestamp with time zone,
    wait_bins integer[],
    run_bins integer[],
    ready_oldest_seconds integer,
    captured_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.schedule (
    name text NOT NULL,
    key text DEFAULT ''::text NOT NULL,
    kind text DEFAULT 'cron'::text NOT NULL,
    cron text NOT NULL,
    timezone text DEFAULT 'UTC'::text,
    data jsonb,
    options jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL,
    last_job_id uuid,
    sent_on timestamp with time zone,
    CONSTRAINT schedule_kind_check CHECK ((kind = ANY (ARRAY['cron'::text, 'rrule'::text])))
);

CREATE TABLE pgboss.subscription (
    event text NOT NULL,
    name text NOT NULL,
    created_on timestamp with time zone DEFAULT now() NOT NULL,
    updated_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE pgboss.version (
    version integer NOT NULL,
    cron_on timestamp with time zone,
    bam_on timestamp with time zone,
    flow_on timestamp with time zone,
    reindex_on timestamp with time zone,
    monitor_backoff_on timestamp with time zone
);

CREATE TABLE pgboss.warning (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    type text NOT NULL,
    message text NOT NULL,
    data jsonb,
    created_on timestamp with time zone DEFAULT now() NOT NULL
);

CREATE TABLE public.accounts (
    id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    tier text NOT NULL COLLATE pg_catalog."C",
    disabled bigint NOT NULL,
    created_at bigint NOT NULL,
    admin bigint DEFAULT 0 NOT NULL
);

CREATE TABLE public.api_keys (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    prefix text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    scopes text NOT NULL COLLATE pg_catalog."C",
    requests_per_minute bigint,
    conversions_per_minute bigint,
    created_at bigint NOT NULL,
    last_used_at bigint,
    revoked_at bigint
);

CREATE TABLE public.audit (
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint NOT NULL,
    event text NOT NULL COLLATE pg_catalog."C",
    account text COLLATE pg_catalog."C",
    details text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.conversions (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    bulk_id text COLLATE pg_catalog."C",
    input_file_id text NOT NULL COLLATE pg_catalog."C",
    input_name text NOT NULL COLLATE pg_catalog."C",
    family text NOT NULL COLLATE pg_catalog."C",
    source_mime text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    preset text NOT NULL COLLATE pg_catalog."C",
    options text NOT NULL COLLATE pg_catalog."C",
    secrets text COLLATE pg_catalog."C",
    secret_keys text NOT NULL COLLATE pg_catalog."C",
    preserve_metadata bigint NOT NULL,
    priority bigint NOT NULL,
    turn bigint NOT NULL,
    run_at bigint NOT NULL,
    status text NOT NULL COLLATE pg_catalog."C",
    progress bigint NOT NULL,
    attempts bigint NOT NULL,
    claim bigint NOT NULL,
    error_code text COLLATE pg_catalog."C",
    error_message text COLLATE pg_catalog."C",
    warnings text NOT NULL COLLATE pg_catalog."C",
    output_file_id text COLLATE pg_catalog."C",
    outage_since bigint,
    queued_at bigint NOT NULL,
    started_at bigint,
    completed_at bigint,
    webhook_url text COLLATE pg_catalog."C",
    bulk_webhook_url text COLLATE pg_catalog."C"
);

CREATE TABLE public.counters (
    name text NOT NULL COLLATE pg_catalog."C",
    value bigint NOT NULL
);

CREATE TABLE public.daily_counts (
    account_id text NOT NULL COLLATE pg_catalog."C",
    day bigint NOT NULL,
    conversions bigint NOT NULL
);

CREATE TABLE public.deliveries (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    subject_id text NOT NULL COLLATE pg_catalog."C",
    url text NOT NULL COLLATE pg_catalog."C",
    event text NOT NULL COLLATE pg_catalog."C",
    payload text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL COLLATE pg_catalog."C",
    attempts text NOT NULL COLLATE pg_catalog."C",
    next_at bigint,
    created_at bigint NOT NULL
);

CREATE TABLE public.discards (
    storage_key text NOT NULL COLLATE pg_catalog."C",
    upload_token text COLLATE pg_catalog."C",
    remove_at bigint NOT NULL
);

CREATE TABLE public.files (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    storage_key text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    mime text NOT NULL COLLATE pg_catalog."C",
    size_bytes bigint NOT NULL,
    sha256 text COLLATE pg_catalog."C",
    scanned_with text COLLATE pg_catalog."C",
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL
);

CREATE TABLE public.passwords (
    account_id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.rate_buckets (
    id text NOT NULL COLLATE pg_catalog."C",
    tokens double precision NOT NULL,
    at bigint NOT NULL
);

CREATE TABLE public.receipts (
    account_id text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL COLLATE pg_catalog."C",
    reply text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);

CREATE TABLE public.reservations (
    id text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    storage_key text NOT NULL COLLATE pg_catalog."C",
    upload_token text NOT NULL COLLATE pg_catalog."C",
    size_bytes bigint NOT NULL,
    expires_at bigint NOT NULL
);

CREATE TABLE public.schema_version (
    version integer
);

CREATE TABLE public.settings (
    name text NOT NULL COLLATE pg_catalog."C",
    value text NOT NULL COLLATE pg_catalog."C"
);

CREATE TABLE public.tickets (
    hash text NOT NULL COLLATE pg_catalog."C",
    account_id text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    expires_at bigint NOT NULL
);

ALTER TABLE ONLY pgboss.job ATTACH PARTITION pgboss.job_common DEFAULT;

ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261225 FOR VALUES FROM ('2026-12-25 00:00:00+00') TO ('2026-12-26 00:00:00+00');

ALTER TABLE ONLY pgboss.queue_stats ATTACH PARTITION pgboss.queue_stats_20261226 FOR VALUES FROM ('2026-12-26 00:00:00+00') TO ('2026-12-27 00:00:00+00');

COPY pgboss.bam (id, name, version, status, queue, table_name, command, error, created_on, started_on, completed_on) FROM stdin;
\.

COPY pgboss.instance (id, name, host, pid, version, node_version, application_name, heartbeat_seconds, supervise, schedule, migrate, persist_queue_stats, persist_warnings, pool_max, pool_total, pool_idle, pool_waiting, workers, metrics, config, crash_restarts, crash_restarts_since, started_on, heartbeat_on, stopped_on) FROM stdin;
cbf41054-7a39-497e-ac5b-eb736f708c97	offer 491f3daca7df26ff	vm	12298	12.40.0	v26.12.1	convertd	5	f	f	t	f	f	\N	\N	\N	\N	[]	{"cpu": null, "rss": 77119488, "cgroup": 1, "cpuLimit": 2, "heapUsed": 13013777, "heapLimit": 771194880, "loopDelay": null, "memoryUsed": null, "memoryLimit": 25273532416, "cpuThrottled": null, "loopDelayMax": null, "loopUtilization": null}	{"adapter": "custom", "backend": "postgres", "migrate": true, "reindex": false, "schedule": false, "supervise": false, "createSchema": true, "useListenNotify": false, "bamIntervalSeconds": 60, "flowIntervalSeconds": 5, "warningRetentionDays": 365, "monitorIntervalSeconds": 60, "queueStatRetentionDays": 7, "reindexIntervalSeconds": 86400, "instanceHeartbeatSeconds": 5, "superviseIntervalSeconds": 60, "queueCacheIntervalSeconds": 60, "cronMonitorIntervalSeconds": 30, "maintenanceIntervalSeconds": 86400, "clockMonitorIntervalSeconds": 600}	0	\N	2026-12-25 10:31:35.753314+00	2026-12-25 10:31:35.753314+00	\N
\.

COPY pgboss.job_common (id, name, priority, data, state, retry_limit, retry_count, retry_delay, retry_backoff, retry_delay_max, expire_seconds, deletion_seconds, singleton_key, singleton_on, group_id, group_tier, start_after, created_on, started_on, completed_on, keep_until, output, dead_letter, policy, heartbeat_on, heartbeat_seconds, blocked, blocking, pending_dependencies, source_name, source_id, source_created_on, source_retry_count, source_output, source_root_id, trace_context, upsert_by_key) FROM stdin;
320066ce-65fc-4389-8f5e-cbf21fa0f713	image	-134217728	{"id": "01a2acc1-990d-7373-bbde-2716e851fc96", "claim": 0}	completed	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.509496+00	2026-12-25 10:31:38.509496+00	2026-12-25 10:31:38.531484+00	2026-12-25 10:31:38.67532+00	2036-12-22 10:31:38.509496+00	\N	\N	standard	2026-12-25 10:31:38.531484+00	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
18249b0d-6210-4239-8c3b-eafecc6fba80	image	-134217728	{"id": "01a2acc1-99bb-73a7-92cd-adfccd0ba98d", "claim": 0}	completed	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.684076+00	2026-12-25 10:31:38.684076+00	2026-12-25 10:31:38.691432+00	2026-12-25 10:31:38.734661+00	2036-12-22 10:31:38.684076+00	\N	\N	standard	2026-12-25 10:31:38.691432+00	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
2382802e-cac5-421a-bd98-c3d3df75c825	archive	-134217728	{"id": "01a2acc1-9a0c-7534-a38d-daaa4c794a30", "claim": 0}	completed	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.764539+00	2026-12-25 10:31:38.764539+00	2026-12-25 10:31:38.77139+00	2026-12-25 10:31:38.825066+00	2036-12-22 10:31:38.764539+00	\N	\N	standard	2026-12-25 10:31:38.77139+00	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
e9ef4b30-6563-4733-af2b-7ff6ac705a80	image	-134217728	{"id": "01a2acc1-9a54-71ea-a62f-0d0daecc1c8a", "claim": 0}	completed	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.837037+00	2026-12-25 10:31:38.837037+00	2026-12-25 10:31:38.84194+00	2026-12-25 10:31:38.877701+00	2036-12-22 10:31:38.837037+00	\N	\N	standard	2026-12-25 10:31:38.84194+00	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
a4648481-f0f8-44f8-9d68-66c07849f0e9	image	-134217728	{"id": "01a2acc1-9a90-7793-85bd-76f6df047918", "claim": 0}	active	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.896975+00	2026-12-25 10:31:38.896975+00	2026-12-25 10:31:38.904989+00	\N	2036-12-22 10:31:38.896975+00	\N	\N	standard	2026-12-25 10:31:38.904989+00	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
7c45dc56-65dc-46a1-8cfd-f36d1c9bed1d	image	-134217728	{"id": "01a2acc1-9ac5-71d0-8934-faf81e49d05d", "claim": 0}	created	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.950169+00	2026-12-25 10:31:38.950169+00	\N	\N	2036-12-22 10:31:38.950169+00	\N	\N	standard	\N	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
22eafc88-67a2-476a-b890-30d588f22dfc	archive	-134217728	{"id": "01a2acc1-9ad4-76fc-b04e-315610d588c9", "claim": 0}	created	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.965076+00	2026-12-25 10:31:38.965076+00	\N	\N	2036-12-22 10:31:38.965076+00	\N	\N	standard	\N	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
730e0ade-2451-4cdd-bf57-b45aa3943cbc	image	-134217729	{"id": "01a2acc1-9ae6-7758-9984-6746f5ea6351", "claim": 0}	created	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.982983+00	2026-12-25 10:31:38.982983+00	\N	\N	2036-12-22 10:31:38.982983+00	\N	\N	standard	\N	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
661c26ef-d9bd-452c-9868-72d23cbe8b66	image	-134217730	{"id": "01a2acc1-9ae6-7759-afb2-26f3d67f2f01", "claim": 0}	created	1000000	0	1	f	\N	1209600	600	\N	\N	\N	\N	2026-12-25 10:31:38.982983+00	2026-12-25 10:31:38.982983+00	\N	\N	2036-12-22 10:31:38.982983+00	\N	\N	standard	\N	10	f	f	0	\N	\N	\N	\N	\N	\N	\N	\N
\.

COPY pgboss.job_dependency (child_name, child_id, parent_name, parent_id) FROM stdin;
\.

COPY pgboss.queue (name, policy, retry_limit, retry_delay, retry_backoff, retry_delay_max, expire_seconds, retention_seconds, deletion_seconds, dead_letter, partition, table_name, deferred_count, blocked_count, queued_count, ready_count, warning_queued, active_count, failed_count, total_count, retained_count, retained_on, created_delta, completed_delta, failed_delta, delta_on, delta_seconds, wait_bins, run_bins, ready_oldest_seconds, ready_history, heartbeat_seconds, notify, paused_on, singletons_active, monitor_claim_on, monitor_on, maintain_on, created_on, updated_on) FROM stdin;
image	standard	1000000	1	f	\N	1209600	315360000	600	\N	f	job_common	0	0	0	0	0	0	0	2	0	2026-12-25 10:31:28.788821+00	0	0	0	\N	\N	\N	\N	\N	{0,0}	\N	f	\N	\N	2026-12-25 10:31:38.786411+00	2026-12-25 10:31:38.788821+00	2026-12-25 10:31:36.727306+00	2026-12-25 10:31:34.703465+00	2026-12-25 10:31:34.703465+00
audio	standard	1000000	1	f	\N	1209600	315360000	600	\N	f	job_common	0	0	0	0	0	0	0	0	0	2026-12-25 10:31:28.788821+00	0	0	0	\N	\N	\N	\N	\N	{0,0}	\N	f	\N	\N	2026-12-25 10:31:38.786411+00	2026-12-25 10:31:38.788821+00	2026-12-25 10:31:36.727306+00	2026-12-25 10:31:34.718186+00	2026-12-25 10:31:34.718186+00
video	standard	1000000	1	f	\N	1209600	315360000	600	\N	f	job_common	0	0	0	0	0	0	0	0	0	2026-12-25 10:31:28.788821+00	0	0	0	\N	\N	\N	\N	\N	{0,0}	\N	f	\N	\N	2026-12-25 10:31:38.786411+00	2026-12-25 10:31:38.788821+00	2026-12-25 10:31:36.727306+00	2026-12-25 10:31:34.727942+00	2026-12-25 10:31:34.727942+00
document	standard	1000000	1	f	\N	1209600	315360000	600	\N	f	job_common	0	0	0	0	0	0	0	0	0	2026-12-25 10:31:28.788821+00	0	0	0	\N	\N	\N	\N	\N	{0,0}	\N	f	\N	\N	2026-12-25 10:31:38.786411+00	2026-12-25 10:31:38.788821+00	2026-12-25 10:31:36.727306+00	2026-12-25 10:31:34.733656+00	2026-12-25 10:31:34.733656+00
archive	standard	1000000	1	f	\N	1209600	315360000	600	\N	f	job_common	0	0	0	0	0	1	0	1	0	2026-12-25 10:31:28.788821+00	0	0	0	\N	\N	\N	\N	\N	{0,0}	\N	f	\N	\N	2026-12-25 10:31:38.786411+00	2026-12-25 10:31:38.788821+00	2026-12-25 10:31:36.727306+00	2026-12-25 10:31:34.740166+00	2026-12-25 10:31:34.740166+00
\.

COPY pgboss.queue_stats_20261225 (id, name, deferred_count, queued_count, ready_count, active_count, failed_count, total_count, created_delta, completed_delta, failed_delta, delta_seconds, delta_on, wait_bins, run_bins, ready_oldest_seconds, captured_on) FROM stdin;
\.

COPY pgboss.queue_stats_20261226 (id, name, deferred_count, queued_count, ready_count, active_count, failed_count, total_count, created_delta, completed_delta, failed_delta, delta_seconds, delta_on, wait_bins, run_bins, ready_oldest_seconds, captured_on) FROM stdin;
\.

COPY pgboss.schedule (name, key, kind, cron, timezone, data, options, created_on, updated_on, last_job_id, sent_on) FROM stdin;
\.

COPY pgboss.subscription (event, name, created_on, updated_on) FROM stdin;
\.

COPY pgboss.version (version, cron_on, bam_on, flow_on, reindex_on, monitor_backoff_on) FROM stdin;
48	\N	2026-12-25 10:31:34.721474+00	2026-12-25 10:31:34.716795+00	\N	\N
\.

COPY pgboss.warning (id, type, message, data, created_on) FROM stdin;
\.

COPY public.accounts (id, name, tier, disabled, created_at, admin) FROM stdin;
01a2acc1-8b06-7193-b14d-b6133fdafbde	admin	max	0	1798194694918	1
01a2acc1-9835-751d-a975-0224651e9065	user-b44df8dd	max	0	1798194698293	0
\.

COPY public.api_keys (id, account_id, prefix, hash, scopes, requests_per_minute, conversions_per_minute, created_at, last_used_at, revoked_at) FROM stdin;
01a2acc1-8b2e-7556-8d2c-e843c84d648e	01a2acc1-8b06-7193-b14d-b6133fdafbde	cvd_QxxKA2SD	144ab61e3977981ae5032b7bf41b1c7626305e22a3fa005f43d09629e70a1e25	["files:write","files:delete","convert:write"]	0	0	1798194694958	\N	\N
01a2acc1-9876-7698-a4ae-4dfc469208e7	01a2acc1-9835-751d-a975-0224651e9065	cvd_dvCOZdna	6e8efa03ad6dec288605f9810ced7ddee68590d839a575cdaa9fa08eb05cfb3c	["files:write","files:delete","convert:write"]	0	0	1798194698359	1798194698375	\N
\.

COPY public.audit (id, at, event, account, details) FROM stdin;
01a2acc1-8b1a-7335-8b01-8eaf8770d103	1798194694922	account.created	admin	{"account_id":"01a2acc1-8b06-7193-b14d-b6133fdafbde","tier":"max","admin":true}
01a2acc1-8b34-726a-a113-baf731f81f79	1798194694958	key.created	admin	{"account_id":"01a2acc1-8b06-7193-b14d-b6133fdafbde","key_prefix":"cvd_QxxKA2SD","scopes":["files:write","files:delete","convert:write"]}
01a2acc1-8b3e-75ce-94e1-04e525e5355c	1798194694966	password.reset	admin	{"account_id":"01a2acc1-8b06-7193-b14d-b6133fdafbde"}
01a2acc1-983a-7662-94f0-444fb833729a	1798194698293	account.created	user-b44df8dd	{"account_id":"01a2acc1-9835-751d-a975-0224651e9065","tier":"max","admin":false}
01a2acc1-9879-7188-9819-db0da9c0a825	1798194698359	key.created	user-b44df8dd	{"account_id":"01a2acc1-9835-751d-a975-0224651e9065","key_prefix":"cvd_dvCOZdna","scopes":["files:write","files:delete","convert:write"]}
\.

COPY public.conversions (id, account_id, bulk_id, input_file_id, input_name, family, source_mime, target, preset, options, secrets, secret_keys, preserve_metadata, priority, turn, run_at, status, progress, attempts, claim, error_code, error_message, warnings, output_file_id, outage_since, queued_at, started_at, completed_at, webhook_url, bulk_webhook_url) FROM stdin;
01a2acc1-990d-7373-bbde-2716e851fc96	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	jpg	web	{"width":20}	\N	[]	0	1	0	0	completed	0	1	1	\N	\N	[]	01a2acc1-9994-700e-b100-a4e4d732da2a	\N	1798194698509	1798194698538	1798194698662	\N	\N
01a2acc1-99bb-73a7-92cd-adfccd0ba98d	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	webp	web	{}	\N	[]	0	1	0	0	completed	0	1	1	\N	\N	[]	01a2acc1-99d8-7027-9945-d9842f4b033c	\N	1798194698683	1798194698695	1798194698725	\N	\N
01a2acc1-9a0c-7534-a38d-daaa4c794a30	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-98d4-7423-be5b-c8b89dbd6294	locked.zip	archive	application/zip	tar	standard	{}	\N	["input_password"]	0	1	0	0	failed	0	1	1	wrong_password	input_password does not open the archive.	[]	\N	\N	1798194698764	1798194698775	1798194698818	\N	\N
01a2acc1-9a54-71ea-a62f-0d0daecc1c8a	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	jpg	web	{}	\N	[]	0	1	0	0	completed	0	1	1	\N	\N	[]	01a2acc1-9a6b-77c0-9d8e-35fb7df1b6f6	\N	1798194698836	1798194698845	1798194698872	\N	\N
01a2acc1-9a90-7793-85bd-76f6df047918	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	jpg	web	{}	\N	[]	0	1	0	0	processing	0	1	1	\N	\N	[]	\N	\N	1798194698896	1798194698908	\N	\N	\N
01a2acc1-9ac5-71d0-8934-faf81e49d05d	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	png	web	{"width":12,"grayscale":true}	\N	[]	0	1	0	0	queued	0	0	0	\N	\N	[]	\N	\N	1798194698950	\N	\N	\N	\N
01a2acc1-9ad4-76fc-b04e-315610d588c9	01a2acc1-9835-751d-a975-0224651e9065	\N	01a2acc1-98d4-7423-be5b-c8b89dbd6294	locked.zip	archive	application/zip	tar	standard	{}	B33QV1HrnpXo2Hk02iFGf6KM5Rxa0zherKyPbVHU9FEhyyVjBnwA+Uvz3iaT8tWrNiVg5eDGEtSrxx/7	["input_password"]	0	1	0	0	queued	0	0	0	\N	\N	[]	\N	\N	1798194698964	\N	\N	\N	\N
01a2acc1-9ae6-7758-9984-6746f5ea6351	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9ae5-709b-8e68-9e07f11a3b9a	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	jpg	web	{}	\N	[]	0	1	1	0	queued	0	0	0	\N	\N	[]	\N	\N	1798194698982	\N	\N	\N	\N
01a2acc1-9ae6-7759-afb2-26f3d67f2f01	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9ae5-709b-8e68-9e07f11a3b9a	01a2acc1-988a-7262-9edc-67085fe969d2	text 'integer' "Größe" 東京.png	image	image/png	webp	web	{}	\N	[]	0	1	2	0	queued	0	0	0	\N	\N	[]	\N	\N	1798194698982	\N	\N	\N	\N
\.

COPY public.counters (name, value) FROM stdin;
uploads 01a2acc1-9835-751d-a975-0224651e9065	0
bytes 01a2acc1-9835-751d-a975-0224651e9065	1424
unfinished conversions	5
\.

COPY public.daily_counts (account_id, day, conversions) FROM stdin;
01a2acc1-9835-751d-a975-0224651e9065	20812	9
\.

COPY public.deliveries (id, account_id, subject_id, url, event, payload, status, attempts, next_at, created_at) FROM stdin;
\.

COPY public.discards (storage_key, upload_token, remove_at) FROM stdin;
\.

COPY public.files (id, account_id, storage_key, name, mime, size_bytes, sha256, scanned_with, created_at, expires_at) FROM stdin;
01a2acc1-988a-7262-9edc-67085fe969d2	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9835-751d-a975-0224651e9065/2026/12/25/01a2acc1-988a-7262-9edc-67085fe969d2-text_integer_Gro_e_.png	text 'integer' "Größe" 東京.png	image/png	460	\N	\N	1798194698444	4951794698444
01a2acc1-98d4-7423-be5b-c8b89dbd6294	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9835-751d-a975-0224651e9065/2026/12/25/01a2acc1-98d4-7423-be5b-c8b89dbd6294-locked.zip	locked.zip	application/zip	200	\N	\N	1798194698497	4951794698497
01a2acc1-9994-700e-b100-a4e4d732da2a	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9835-751d-a975-0224651e9065/2026/12/25/01a2acc1-9994-700e-b100-a4e4d732da2a-text_integer_Gro_e_.jpg	text 'integer' "Größe" 東京.jpg	image/jpeg	418	a706a52dad5ee003dad8ef1841fa2d2b3229ae7ecd8ffcd1cce76c912c40391d	\N	1798194698662	4951794698662
01a2acc1-9a6b-77c0-9d8e-35fb7df1b6f6	01a2acc1-9835-751d-a975-0224651e9065	01a2acc1-9835-751d-a975-0224651e9065/2026/12/25/01a2acc1-9a6b-77c0-9d8e-35fb7df1b6f6-text_integer_Gro_e_.jpg	text 'integer' "Größe" 東京.jpg	image/jpeg	346	832c0c5c9a07edbdb85981190c0a89e694a0e8582fb7deb5c5d7e42d6efacd7d	\N	1798194698872	4951794698872
\.

COPY public.passwords (account_id, hash) FROM stdin;
\.

COPY public.rate_buckets (id, tokens, at) FROM stdin;
\.

COPY public.receipts (account_id, name, fingerprint, reply, expires_at) FROM stdin;
01a2acc1-9835-751d-a975-0224651e9065	before-the-upgrade	078195db6bd50cd5a2dd446d64becb1953aee6692745ee198d571be0f2b26259	{"id":"01a2acc1-9ac5-71d0-8934-faf81e49d05d","status":"queued","worker_type":"image","target_format":"png","preset":{"id":"web","params":{"quality":82}},"options":{"width":12,"grayscale":true}}	1798281098950
\.

COPY public.reservations (id, account_id, storage_key, upload_token, size_bytes, expires_at) FROM stdin;
\.

COPY public.schema_version (version) FROM stdin;
3
\.

COPY public.settings (name, value) FROM stdin;
instance_secret_fingerprint	b6c8306511d79fd2379011b0b5b32a0977b7a70a6108e7feb718c78714819edf
first_run_done	true
offer 491f3daca7df26ff	{"image":["ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","bsdtar","7zz","gzip","bzip2","xz","zstd","libreoffice-writer","libreoffice-calc","libreoffice-impress","libreoffice-draw","libreoffice-uno","qpdf","pdftoppm"],"audio":["ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","bsdtar","7zz","gzip","bzip2","xz","zstd","libreoffice-writer","libreoffice-calc","libreoffice-impress","libreoffice-draw","libreoffice-uno","qpdf","pdftoppm"],"video":["ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","bsdtar","7zz","gzip","bzip2","xz","zstd","libreoffice-writer","libreoffice-calc","libreoffice-impress","libreoffice-draw","libreoffice-uno","qpdf","pdftoppm"],"document":["ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","bsdtar","7zz","gzip","bzip2","xz","zstd","libreoffice-writer","libreoffice-calc","libreoffice-impress","libreoffice-draw","libreoffice-uno","qpdf","pdftoppm"],"archive":["ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","ffmpeg:a64multi","ffmpeg:a64multi5","ffmpeg:alias_pix","ffmpeg:amv","ffmpeg:apng","ffmpeg:asv1","ffmpeg:asv2","ffmpeg:libaom-av1","ffmpeg:librav1e","ffmpeg:libsvtav1","ffmpeg:avrp","ffmpeg:avui","ffmpeg:ayuv","ffmpeg:bitpacked","ffmpeg:bmp","ffmpeg:cfhd","ffmpeg:cinepak","ffmpeg:cljr","ffmpeg:vc2","ffmpeg:dnxhd","ffmpeg:dpx","ffmpeg:dvvideo","ffmpeg:exr","ffmpeg:ffv1","ffmpeg:ffvhuff","ffmpeg:fits","ffmpeg:flashsv","ffmpeg:flashsv2","ffmpeg:flv","ffmpeg:gif","ffmpeg:h261","ffmpeg:h263","ffmpeg:h263_v4l2m2m","ffmpeg:h263p","ffmpeg:libx264","ffmpeg:libx264rgb","ffmpeg:h264_nvenc","ffmpeg:h264_omx","ffmpeg:h264_qsv","ffmpeg:h264_v4l2m2m","ffmpeg:h264_vaapi","ffmpeg:hap","ffmpeg:libx265","ffmpeg:hevc_nvenc","ffmpeg:hevc_qsv","ffmpeg:hevc_v4l2m2m","ffmpeg:hevc_vaapi","ffmpeg:huffyuv","ffmpeg:jpeg2000","ffmpeg:libopenjpeg","ffmpeg:jpegls","ffmpeg:libjxl","ffmpeg:ljpeg","ffmpeg:magicyuv","ffmpeg:mjpeg","ffmpeg:mjpeg_qsv","ffmpeg:mjpeg_vaapi","ffmpeg:mpeg1video","ffmpeg:mpeg2video","ffmpeg:mpeg2_qsv","ffmpeg:mpeg2_vaapi","ffmpeg:mpeg4","ffmpeg:libxvid","ffmpeg:mpeg4_omx","ffmpeg:mpeg4_v4l2m2m","ffmpeg:msmpeg4v2","ffmpeg:msmpeg4","ffmpeg:msvideo1","ffmpeg:pam","ffmpeg:pbm","ffmpeg:pcx","ffmpeg:pfm","ffmpeg:pgm","ffmpeg:pgmyuv","ffmpeg:phm","ffmpeg:png","ffmpeg:ppm","ffmpeg:prores","ffmpeg:prores_aw","ffmpeg:prores_ks","ffmpeg:qoi","ffmpeg:qtrle","ffmpeg:r10k","ffmpeg:r210","ffmpeg:rawvideo","ffmpeg:roqvideo","ffmpeg:rpza","ffmpeg:rv10","ffmpeg:rv20","ffmpeg:sgi","ffmpeg:smc","ffmpeg:snow","ffmpeg:speedhq","ffmpeg:sunrast","ffmpeg:svq1","ffmpeg:targa","ffmpeg:libtheora","ffmpeg:tiff","ffmpeg:utvideo","ffmpeg:v210","ffmpeg:v308","ffmpeg:v408","ffmpeg:v410","ffmpeg:vbn","ffmpeg:libvpx","ffmpeg:vp8_v4l2m2m","ffmpeg:vp8_vaapi","ffmpeg:libvpx-vp9","ffmpeg:vp9_vaapi","ffmpeg:vp9_qsv","ffmpeg:libwebp_anim","ffmpeg:libwebp","ffmpeg:wmv1","ffmpeg:wmv2","ffmpeg:wrapped_avframe","ffmpeg:xbm","ffmpeg:xface","ffmpeg:xwd","ffmpeg:y41p","ffmpeg:yuv4","ffmpeg:zlib","ffmpeg:zmbv","ffmpeg:aac","ffmpeg:ac3","ffmpeg:ac3_fixed","ffmpeg:adpcm_adx","ffmpeg:adpcm_argo","ffmpeg:g722","ffmpeg:g726","ffmpeg:g726le","ffmpeg:adpcm_ima_alp","ffmpeg:adpcm_ima_amv","ffmpeg:adpcm_ima_apm","ffmpeg:adpcm_ima_qt","ffmpeg:adpcm_ima_ssi","ffmpeg:adpcm_ima_wav","ffmpeg:adpcm_ima_ws","ffmpeg:adpcm_ms","ffmpeg:adpcm_swf","ffmpeg:adpcm_yamaha","ffmpeg:alac","ffmpeg:aptx","ffmpeg:aptx_hd","ffmpeg:libcodec2","ffmpeg:comfortnoise","ffmpeg:dfpwm","ffmpeg:dca","ffmpeg:eac3","ffmpeg:flac","ffmpeg:g723_1","ffmpeg:libgsm","ffmpeg:libgsm_ms","ffmpeg:mlp","ffmpeg:mp2","ffmpeg:mp2fixed","ffmpeg:libtwolame","ffmpeg:libmp3lame","ffmpeg:libshine","ffmpeg:nellymoser","ffmpeg:opus","ffmpeg:libopus","ffmpeg:pcm_alaw","ffmpeg:pcm_bluray","ffmpeg:pcm_dvd","ffmpeg:pcm_f32be","ffmpeg:pcm_f32le","ffmpeg:pcm_f64be","ffmpeg:pcm_f64le","ffmpeg:pcm_mulaw","ffmpeg:pcm_s16be","ffmpeg:pcm_s16be_planar","ffmpeg:pcm_s16le","ffmpeg:pcm_s16le_planar","ffmpeg:pcm_s24be","ffmpeg:pcm_s24daud","ffmpeg:pcm_s24le","ffmpeg:pcm_s24le_planar","ffmpeg:pcm_s32be","ffmpeg:pcm_s32le","ffmpeg:pcm_s32le_planar","ffmpeg:pcm_s64be","ffmpeg:pcm_s64le","ffmpeg:pcm_s8","ffmpeg:pcm_s8_planar","ffmpeg:pcm_u16be","ffmpeg:pcm_u16le","ffmpeg:pcm_u24be","ffmpeg:pcm_u24le","ffmpeg:pcm_u32be","ffmpeg:pcm_u32le","ffmpeg:pcm_u8","ffmpeg:pcm_vidc","ffmpeg:real_144","ffmpeg:roq_dpcm","ffmpeg:s302m","ffmpeg:sbc","ffmpeg:sonic","ffmpeg:sonicls","ffmpeg:libspeex","ffmpeg:truehd","ffmpeg:tta","ffmpeg:vorbis","ffmpeg:libvorbis","ffmpeg:wavpack","ffmpeg:wmav1","ffmpeg:wmav2","ffmpeg:ssa","ffmpeg:ass","ffmpeg:dvbsub","ffmpeg:dvdsub","ffmpeg:mov_text","ffmpeg:srt","ffmpeg:subrip","ffmpeg:text","ffmpeg:ttml","ffmpeg:webvtt","ffmpeg:xsub","bsdtar","7zz","gzip","bzip2","xz","zstd","libreoffice-writer","libreoffice-calc","libreoffice-impress","libreoffice-draw","libreoffice-uno","qpdf","pdftoppm"]}
\.

COPY public.tickets (hash, account_id, kind, expires_at) FROM stdin;
c50d355133486499b47277942be7394d6dd1d25eff751483ee7552c858f79276	01a2acc1-8b06-7193-b14d-b6133fdafbde	link	1798281094966
\.

ALTER TABLE ONLY pgboss.bam
    ADD CONSTRAINT bam_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgboss.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);

ALTER TABLE ONLY pgboss.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT job_common_pkey PRIMARY KEY (name, id);

ALTER TABLE ONLY pgboss.job_dependency
    ADD CONSTRAINT job_dependency_pkey PRIMARY KEY (child_name, child_id, parent_name, parent_id);

ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_pkey PRIMARY KEY (name);

ALTER TABLE ONLY pgboss.queue_stats
    ADD CONSTRAINT queue_stats_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.queue_stats_20261225
    ADD CONSTRAINT queue_stats_20261225_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.queue_stats_20261226
    ADD CONSTRAINT queue_stats_20261226_pkey PRIMARY KEY (id, captured_on);

ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_pkey PRIMARY KEY (name, key);

ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (event, name);

ALTER TABLE ONLY pgboss.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);

ALTER TABLE ONLY pgboss.warning
    ADD CONSTRAINT warning_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_name_key UNIQUE (name);

ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_prefix_key UNIQUE (prefix);

ALTER TABLE ONLY public.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.conversions
    ADD CONSTRAINT conversions_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.counters
    ADD CONSTRAINT counters_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.daily_counts
    ADD CONSTRAINT daily_counts_pkey PRIMARY KEY (account_id);

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.discards
    ADD CONSTRAINT discards_pkey PRIMARY KEY (storage_key);

ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.passwords
    ADD CONSTRAINT passwords_pkey PRIMARY KEY (account_id);

ALTER TABLE ONLY public.rate_buckets
    ADD CONSTRAINT rate_buckets_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (account_id, name);

ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_pkey PRIMARY KEY (hash);

CREATE UNIQUE INDEX job_common_i1 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'created'::pgboss.job_state) AND (policy = 'short'::text));

CREATE INDEX job_common_i10 ON pgboss.job_common USING btree (name, singleton_key, state DESC, created_on, id) INCLUDE (start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i11 ON pgboss.job_common USING btree (name, priority DESC, created_on, start_after) WHERE ((state < 'active'::pgboss.job_state) AND (NOT blocked));

CREATE INDEX job_common_i12 ON pgboss.job_common USING btree (source_root_id) WHERE (source_root_id IS NOT NULL);

CREATE UNIQUE INDEX job_common_i13 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = 'created'::pgboss.job_state) AND upsert_by_key);

CREATE INDEX job_common_i14 ON pgboss.job_common USING btree (name, state, blocked, start_after) WHERE (state = ANY (ARRAY['created'::pgboss.job_state, 'retry'::pgboss.job_state, 'active'::pgboss.job_state, 'failed'::pgboss.job_state]));

CREATE INDEX job_common_i15 ON pgboss.job_common USING btree (name, created_on);

CREATE INDEX job_common_i16 ON pgboss.job_common USING btree (name, completed_on) WHERE (completed_on IS NOT NULL);

CREATE INDEX job_common_i17 ON pgboss.job_common USING btree (name, singleton_key, created_on) WHERE ((state < 'active'::pgboss.job_state) AND (singleton_key IS NOT NULL));

CREATE UNIQUE INDEX job_common_i2 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state = 'active'::pgboss.job_state) AND (policy = 'singleton'::text));

CREATE UNIQUE INDEX job_common_i3 ON pgboss.job_common USING btree (name, state, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'stately'::text));

CREATE UNIQUE INDEX job_common_i4 ON pgboss.job_common USING btree (name, singleton_on, COALESCE(singleton_key, ''::text)) WHERE ((state <> 'cancelled'::pgboss.job_state) AND (singleton_on IS NOT NULL));

CREATE UNIQUE INDEX job_common_i6 ON pgboss.job_common USING btree (name, COALESCE(singleton_key, ''::text)) WHERE ((state <= 'active'::pgboss.job_state) AND (policy = 'exclusive'::text));

CREATE INDEX job_common_i7 ON pgboss.job_common USING btree (name, group_id) WHERE ((state = 'active'::pgboss.job_state) AND (group_id IS NOT NULL));

CREATE UNIQUE INDEX job_common_i8 ON pgboss.job_common USING btree (name, singleton_key) WHERE ((state = ANY (ARRAY['active'::pgboss.job_state, 'retry'::pgboss.job_state, 'failed'::pgboss.job_state])) AND (policy = 'key_strict_fifo'::text));

CREATE INDEX job_common_i9 ON pgboss.job_common USING btree (name, id) WHERE (blocking AND (state = 'completed'::pgboss.job_state));

CREATE INDEX job_dep_parent_idx ON pgboss.job_dependency USING btree (parent_name, parent_id);

CREATE INDEX queue_stats_i1 ON ONLY pgboss.queue_stats USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261225_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261225 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX queue_stats_20261226_name_captured_on_deferred_count_queued_idx ON pgboss.queue_stats_20261226 USING btree (name, captured_on DESC) INCLUDE (deferred_count, queued_count, ready_count, active_count, failed_count, total_count);

CREATE INDEX warning_i1 ON pgboss.warning USING btree (created_on DESC);

CREATE INDEX conversions_by_account ON public.conversions USING btree (account_id, id);

CREATE INDEX conversions_by_bulk ON public.conversions USING btree (bulk_id) WHERE (bulk_id IS NOT NULL);

CREATE INDEX conversions_by_end ON public.conversions USING btree (completed_at) WHERE (completed_at IS NOT NULL);

CREATE INDEX conversions_by_run_at ON public.conversions USING btree (family, run_at) WHERE (status = 'queued'::text);

CREATE INDEX conversions_in_line ON public.conversions USING btree (family, priority, turn, id) WHERE (status = 'queued'::text);

CREATE INDEX conversions_in_line_by_account ON public.conversions USING btree (account_id, family, turn) WHERE (status = 'queued'::text);

CREATE INDEX conversions_unfinished ON public.conversions USING btree (input_file_id) WHERE (completed_at IS NULL);

CREATE INDEX deliveries_by_account ON public.deliveries USING btree (account_id, id);

CREATE INDEX deliveries_by_age ON public.deliveries USING btree (created_at);

CREATE INDEX deliveries_due ON public.deliveries USING btree (next_at) WHERE (next_at IS NOT NULL);

CREATE INDEX files_by_account ON public.files USING btree (account_id, id);

CREATE INDEX files_by_expiry ON public.files USING btree (expires_at);

CREATE INDEX receipts_by_expiry ON public.receipts USING btree (expires_at);

CREATE INDEX reservations_by_expiry ON public.reservations USING btree (expires_at);

CREATE INDEX tickets_by_account ON public.tickets USING btree (account_id);

ALTER INDEX pgboss.job_pkey ATTACH PARTITION pgboss.job_common_pkey;

ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261225_name_captured_on_deferred_count_queued_idx;

ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261225_pkey;

ALTER INDEX pgboss.queue_stats_i1 ATTACH PARTITION pgboss.queue_stats_20261226_name_captured_on_deferred_count_queued_idx;

ALTER INDEX pgboss.queue_stats_pkey ATTACH PARTITION pgboss.queue_stats_20261226_pkey;

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT dlq_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY pgboss.job_common
    ADD CONSTRAINT q_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE RESTRICT DEFERRABLE INITIALLY DEFERRED;

ALTER TABLE ONLY pgboss.queue
    ADD CONSTRAINT queue_dead_letter_fkey FOREIGN KEY (dead_letter) REFERENCES pgboss.queue(name);

ALTER TABLE ONLY pgboss.schedule
    ADD CONSTRAINT schedule_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY pgboss.subscription
    ADD CONSTRAINT subscription_name_fkey FOREIGN KEY (name) REFERENCES pgboss.queue(name) ON DELETE CASCADE;

ALTER TABLE ONLY public.api_keys
    ADD CONSTRAINT api_keys_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.conversions
    ADD CONSTRAINT conversions_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.daily_counts
    ADD CONSTRAINT daily_counts_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.deliveries
    ADD CONSTRAINT deliveries_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.files
    ADD CONSTRAINT files_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.passwords
    ADD CONSTRAINT passwords_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.reservations
    ADD CONSTRAINT reservations_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);

ALTER TABLE ONLY public.tickets
    ADD CONSTRAINT tickets_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id);
