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
CREATE SCHEMA sluice;
CREATE FUNCTION sluice.integer_at(list text, place integer) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    AS $$SELECT (list::json ->> place)::bigint$$;
CREATE FUNCTION sluice.json_each(list text) RETURNS TABLE(value text)
    LANGUAGE plpgsql IMMUTABLE ROWS 3
    AS $$BEGIN RETURN QUERY SELECT json_array_elements_text(list::json); END$$;
CREATE OPERATOR sluice.->> (
    FUNCTION = sluice.integer_at,
    LEFTARG = text,
    RIGHTARG = integer
);
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE sluice.access_token (
    id bigint NOT NULL,
    account text NOT NULL COLLATE pg_catalog."C",
    label text NOT NULL COLLATE pg_catalog."C",
    digest bytea NOT NULL,
    created bigint NOT NULL,
    expires bigint
);
CREATE TABLE sluice.account (
    name text NOT NULL COLLATE pg_catalog."C",
    roles bigint NOT NULL,
    password text COLLATE pg_catalog."C",
    created bigint NOT NULL
);
CREATE TABLE sluice.audit (
    id bigint NOT NULL,
    "time" bigint NOT NULL,
    actor text NOT NULL COLLATE pg_catalog."C",
    action text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    root bigint NOT NULL,
    instance bigint NOT NULL,
    detail text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sluice.audited (
    entry bigint NOT NULL,
    instance bigint NOT NULL
);
CREATE TABLE sluice.callback (
    root bigint NOT NULL,
    nonce bigint NOT NULL,
    digest bytea NOT NULL
);
CREATE TABLE sluice.candidate (
    root bigint NOT NULL,
    task bigint NOT NULL,
    is_group bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.candidate_starter (
    definition bigint NOT NULL,
    is_group bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sluice.correlation_name (
    name text NOT NULL COLLATE pg_catalog."C",
    is_indexed bigint NOT NULL
);
CREATE TABLE sluice.definition (
    id bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    deleted bigint NOT NULL,
    deployment bigint NOT NULL,
    resource text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    category text NOT NULL COLLATE pg_catalog."C",
    has_diagram bigint NOT NULL,
    has_start_form bigint NOT NULL,
    description text NOT NULL COLLATE pg_catalog."C",
    suspended bigint NOT NULL,
    diagram text COLLATE pg_catalog."C"
);
CREATE TABLE sluice.deployed_trigger (
    name text NOT NULL COLLATE pg_catalog."C",
    deployment bigint NOT NULL,
    resource text NOT NULL COLLATE pg_catalog."C",
    place bigint NOT NULL
);
CREATE TABLE sluice.deployment (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    "time" bigint NOT NULL,
    deleted bigint NOT NULL
);
CREATE TABLE sluice.execution (
    root bigint NOT NULL,
    id bigint NOT NULL,
    instance bigint NOT NULL,
    parent bigint NOT NULL,
    definition bigint NOT NULL,
    activity text COLLATE pg_catalog."C",
    awaits text NOT NULL COLLATE pg_catalog."C",
    since bigint NOT NULL,
    revision bigint NOT NULL,
    state bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.job (
    root bigint NOT NULL,
    id bigint NOT NULL,
    execution bigint NOT NULL,
    instance bigint NOT NULL,
    definition bigint NOT NULL,
    activity text NOT NULL COLLATE pg_catalog."C",
    activity_name text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    state bigint NOT NULL,
    lane text NOT NULL COLLATE pg_catalog."C",
    due bigint NOT NULL,
    created bigint NOT NULL,
    is_exclusive bigint NOT NULL,
    retries bigint NOT NULL,
    crashes bigint NOT NULL,
    owner bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    topic text COLLATE pg_catalog."C",
    worker text COLLATE pg_catalog."C",
    reserved bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE VIEW sluice.failure AS
 SELECT job.definition,
    job.activity,
    job.error,
    min(job.error) AS shared_error,
    count(*) AS n
   FROM sluice.job
  WHERE ((job.state = 3) AND ((octet_length(job.activity) + octet_length(job.error)) <= 2600))
  GROUP BY job.definition, job.activity, job.error
UNION ALL
 SELECT job.definition,
    job.activity,
    job.error,
    min(job.error) AS shared_error,
    count(*) AS n
   FROM sluice.job
  WHERE ((job.state = 3) AND ((octet_length(job.activity) + octet_length(job.error)) > 2600))
  GROUP BY job.definition, job.activity, job.error;
CREATE TABLE sluice.flow (
    minute bigint NOT NULL,
    shard bigint NOT NULL,
    started bigint NOT NULL,
    finished bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.format (
    version bigint NOT NULL,
    catalog_stamp bigint NOT NULL
);
CREATE TABLE sluice.history (
    root bigint NOT NULL,
    revision bigint NOT NULL,
    "time" bigint NOT NULL,
    events bytea NOT NULL
);
CREATE TABLE sluice.indexed_value (
    root bigint NOT NULL,
    instance bigint NOT NULL,
    variable bigint NOT NULL,
    hash bigint NOT NULL
);
CREATE TABLE sluice.indexed_variable (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    state bigint NOT NULL,
    reached bigint NOT NULL
);
CREATE TABLE sluice.instance (
    id bigint NOT NULL,
    root bigint NOT NULL,
    parent bigint,
    definition bigint NOT NULL,
    business_key text COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    start_time bigint NOT NULL,
    start_user text COLLATE pg_catalog."C",
    start_activity text COLLATE pg_catalog."C",
    end_time bigint,
    end_activity text COLLATE pg_catalog."C",
    delete_reason text COLLATE pg_catalog."C",
    business_status text COLLATE pg_catalog."C",
    suspended bigint NOT NULL,
    start_trigger bigint
);
CREATE TABLE sluice.message (
    id bigint NOT NULL,
    place bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    business_key text NOT NULL COLLATE pg_catalog."C",
    hint bigint NOT NULL,
    received bigint NOT NULL,
    expires bigint NOT NULL,
    is_expired bigint NOT NULL,
    due bigint NOT NULL,
    failures bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    envelope bytea NOT NULL,
    variables bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.node (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    expires bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.node_handler (
    node bigint NOT NULL,
    handler text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE sluice.planned_suspension (
    id bigint NOT NULL,
    definition bigint NOT NULL,
    due bigint NOT NULL,
    suspends bigint NOT NULL,
    with_instances bigint NOT NULL,
    not_before bigint NOT NULL
);
CREATE TABLE sluice.subscription (
    root bigint NOT NULL,
    id bigint NOT NULL,
    execution bigint NOT NULL,
    instance bigint NOT NULL,
    definition bigint NOT NULL,
    activity text NOT NULL COLLATE pg_catalog."C",
    type text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    created bigint NOT NULL,
    mail_due bigint
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE VIEW sluice.recount AS
 SELECT tokens.definition,
    tokens.activity,
    tokens.awaits,
    tokens.traits,
    count(*) AS n
   FROM ( SELECT max(parts.definition) AS definition,
            max(parts.activity) AS activity,
            max(parts.awaits) AS awaits,
            (sum(parts.traits))::bigint AS traits
           FROM ( SELECT execution.root,
                    execution.id,
                    execution.definition,
                    COALESCE(execution.activity, ''::text) AS activity,
                    execution.awaits,
                        CASE
                            WHEN (execution.instance = 0) THEN 64
                            WHEN (execution.instance <> execution.root) THEN 128
                            ELSE 0
                        END AS traits
                   FROM sluice.execution
                UNION ALL
                 SELECT job.root,
                    job.execution,
                    0,
                    ''::text,
                    ''::text,
                    (((job.state + 1) +
                        CASE
                            WHEN (job.error <> ''::text) THEN 8
                            ELSE 0
                        END) +
                        CASE
                            WHEN (job.topic IS NOT NULL) THEN 16
                            ELSE 0
                        END)
                   FROM sluice.job
                UNION ALL
                 SELECT subscription.root,
                    subscription.execution,
                    0,
                    ''::text,
                    ''::text,
                    32
                   FROM sluice.subscription
                UNION ALL
                 SELECT instance.root,
                    instance.id,
                    0,
                    ''::text,
                    ''::text,
                    256
                   FROM sluice.instance
                  WHERE ((instance.end_time IS NULL) AND (instance.suspended = 1))) parts
          GROUP BY parts.root, parts.id
        UNION ALL
         SELECT instance.definition,
            ''::text,
            'ended'::text,
                CASE
                    WHEN (instance.id <> instance.root) THEN 128
                    ELSE 0
                END AS "case"
           FROM sluice.instance
          WHERE (instance.end_time IS NOT NULL)) tokens
  GROUP BY tokens.definition, tokens.activity, tokens.awaits, tokens.traits;
CREATE TABLE sluice.request (
    key bytea NOT NULL,
    digest bytea NOT NULL,
    expires bigint NOT NULL,
    answer bytea NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.resource (
    deployment bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    content bytea NOT NULL
);
CREATE TABLE sluice.sequence (
    next bigint NOT NULL
);
CREATE TABLE sluice.setting (
    name text NOT NULL COLLATE pg_catalog."C",
    value bytea NOT NULL
);
CREATE TABLE sluice.start_mark (
    source bigint NOT NULL,
    key text NOT NULL COLLATE pg_catalog."C",
    identity bytea NOT NULL,
    version bytea NOT NULL,
    note bytea NOT NULL,
    request bigint NOT NULL,
    is_unread bigint NOT NULL,
    "time" bigint
);
CREATE TABLE sluice.start_request (
    id bigint NOT NULL,
    source bigint NOT NULL,
    "time" bigint NOT NULL,
    label text NOT NULL COLLATE pg_catalog."C",
    outcome bigint NOT NULL,
    root bigint NOT NULL,
    instance bigint NOT NULL,
    error text NOT NULL COLLATE pg_catalog."C",
    record bytea
);
CREATE TABLE sluice.start_trigger (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    version text NOT NULL COLLATE pg_catalog."C",
    target text NOT NULL COLLATE pg_catalog."C",
    origin text NOT NULL COLLATE pg_catalog."C",
    address text NOT NULL COLLATE pg_catalog."C",
    address_since bigint NOT NULL,
    is_removed bigint NOT NULL,
    mode bigint NOT NULL,
    turn bigint NOT NULL,
    since bigint NOT NULL,
    polls_asked bigint NOT NULL,
    owner bigint NOT NULL,
    activity bigint NOT NULL,
    next_time bigint,
    error text NOT NULL COLLATE pg_catalog."C",
    error_time bigint,
    file_error text NOT NULL COLLATE pg_catalog."C",
    checkpoint bytea
);
CREATE TABLE sluice.stray_trigger (
    root bigint NOT NULL,
    id bigint NOT NULL,
    execution bigint NOT NULL,
    instance bigint NOT NULL,
    definition bigint NOT NULL,
    activity text NOT NULL COLLATE pg_catalog."C",
    received bigint NOT NULL,
    reason text NOT NULL COLLATE pg_catalog."C",
    variables bytea NOT NULL
);
CREATE TABLE sluice.tally (
    definition bigint NOT NULL,
    activity text NOT NULL COLLATE pg_catalog."C",
    awaits text NOT NULL COLLATE pg_catalog."C",
    traits bigint NOT NULL,
    shard bigint NOT NULL,
    n bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.task (
    root bigint NOT NULL,
    id bigint NOT NULL,
    execution bigint NOT NULL,
    instance bigint NOT NULL,
    definition bigint NOT NULL,
    activity text NOT NULL COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    assignee text COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    category text COLLATE pg_catalog."C",
    form_key text COLLATE pg_catalog."C",
    priority bigint NOT NULL,
    created bigint NOT NULL,
    due bigint,
    claimed bigint,
    description text COLLATE pg_catalog."C",
    delegation bigint NOT NULL
)
WITH (autovacuum_vacuum_scale_factor='0', autovacuum_vacuum_threshold='5000', autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE sluice.variable (
    root bigint NOT NULL,
    scope bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    instance bigint NOT NULL,
    value bytea NOT NULL
);
CREATE TABLE sluice.variable_hint (
    root bigint NOT NULL,
    instance bigint NOT NULL,
    hint bigint NOT NULL
);
INSERT INTO sluice.account VALUES ('ada', 1, '$argon2id$v=19$m=65536,t=2,p=1$0LVOsLkXtUHUxjiImdbMeg$WUE5Rs/qpzWQDslv6Q/hXkQDHg89+5TWWSBSGMDoZFg', 1893456000000);
INSERT INTO sluice.audit VALUES (147, 1893456000000, '', 'suspend', 'instance 141', 141, 141, '');
INSERT INTO sluice.audit VALUES (185, 1893456000000, '', 'cancel', 'instance 178', 178, 178, 'withdrawn');
INSERT INTO sluice.audit VALUES (187, 1893456000000, '', 'suspend', 'definition pause:1:17', 0, 0, 'without its instances, at 2030-01-01T00:30:00.000Z');
INSERT INTO sluice.audit VALUES (201, 1893456000000, 'ada', 'pause trigger', 'inbox', 0, 0, '');
INSERT INTO sluice.audit VALUES (208, 1893456000000, 'ada', 'delete', 'job 202-207', 202, 202, 'at ''send''; its execution is stuck');
INSERT INTO sluice.audited VALUES (147, 141);
INSERT INTO sluice.audited VALUES (185, 178);
INSERT INTO sluice.audited VALUES (208, 202);
INSERT INTO sluice.callback VALUES (172, 811100290635642810, '\x7025e075d5e2f6cde3cc051a31f07660');
INSERT INTO sluice.candidate VALUES (22, 51, 1, 'risk');
INSERT INTO sluice.correlation_name VALUES ('order', 1);
INSERT INTO sluice.definition VALUES (2, 'waits', 1, 0, 1, 'waits.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (3, 'called', 1, 0, 1, 'waits.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (4, 'daily', 1, 0, 1, 'waits.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (9, 'outside', 1, 0, 8, 'outside.bpmn', '', 'tests', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (12, 'scopes', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (13, 'condition', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (14, 'signals', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (15, 'job', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (16, 'answer', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (17, 'pause', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.definition VALUES (18, 'worker', 1, 0, 11, 'more.bpmn', '', '', 0, 0, '', 0, NULL);
INSERT INTO sluice.deployed_trigger VALUES ('inbox', 188, 'inbox.trigger', 1);
INSERT INTO sluice.deployed_trigger VALUES ('early', 188, 'early.trigger', 1);
INSERT INTO sluice.deployment VALUES (1, 'waits', 1893456000000, 0);
INSERT INTO sluice.deployment VALUES (8, 'outside', 1893456000000, 0);
INSERT INTO sluice.deployment VALUES (11, 'more', 1893456000000, 0);
INSERT INTO sluice.deployment VALUES (188, 'inbox', 1893456000000, 0);
INSERT INTO sluice.execution VALUES (6, 6, 0, 0, 4, 'tick', 'event', 1893456000000, 1, '\x96010202000208087469636b0c80d0adac9b6e0000000002020202240e0802000080d0adac9b6e80c0e0fe9b6e0600000000000004000000022680c0e0fe9b6e020a522f50314480d0adac9b6e');
INSERT INTO sluice.execution VALUES (20, 20, 0, 0, 13, 'opened', 'nothing', 1893456000000, 1, '\x5a020200021a0c6f70656e65640080d0adac9b6e0000000002020200000000000000040000020e2a00086f70656e');
INSERT INTO sluice.execution VALUES (22, 29, 22, 22, 2, 'nested', 'children', 1893456000000, 0, '\x5010100202040c6e65737465640a80d0adac9b6e3202025e0000000000000000000000000000000034');
INSERT INTO sluice.execution VALUES (22, 30, 22, 22, 2, 'message', 'event', 1893456000000, 0, '\x7c12120202040e6d6573736167650c80d0adac9b6e58000000000000000000000000000002128401000a7265706c7900004c00000000000000000000043c74');
INSERT INTO sluice.execution VALUES (22, 31, 22, 22, 2, 'review', 'task', 1893456000000, 0, '\x6e14140202040c7265766965770480d0adac9b6e3a020268000000000216666400000002087269736b000000000002000000000000000268');
INSERT INTO sluice.execution VALUES (22, 32, 22, 22, 2, 'join', 'join', 1893456000000, 0, '\x561616020204086a6f696e0880d0adac9b6e600000000000000000205f666c6f775f626f6f6b5f5f6a6f696e');
INSERT INTO sluice.execution VALUES (22, 47, 47, 29, 3, NULL, 'children', 1893456000000, 0, '\x283434103406000a80d0adac9b6e00020260000200');
INSERT INTO sluice.execution VALUES (22, 48, 47, 47, 3, 'inner', 'trigger', 1893456000000, 0, '\x2636363434060a696e6e65720280d0adac9b6e62');
INSERT INTO sluice.execution VALUES (22, 52, 22, 31, 2, 'stopped', 'standby', 1893456000000, 0, '\x583e3e1402040e73746f707065640c80d0adac9b6e400000000000000000000000060000020e6c020873746f70');
INSERT INTO sluice.execution VALUES (22, 58, 22, 22, 2, 'timer', 'event', 1893456000000, 0, '\x9c014a4a0202040a74696d65720c80d0adac9b6e5c00000000022688010802000080d0adac9b6e80c0e0fe9b6e0600000000000000000000020e80c0e0fe9b6e02004c00000000000000000000043c74');
INSERT INTO sluice.execution VALUES (22, 60, 22, 22, 2, 'booked', 'standby', 1893456000000, 0, '\x404e4e0202040c626f6f6b65640080d0adac9b6e00000000000000000000000008');
INSERT INTO sluice.execution VALUES (114, 115, 114, 114, 14, 'first', 'event', 1893456000000, 0, '\x5a040402021c0a66697273740c80d0adac9b6e0a0202f2010000000000000000000002000210ee0102086e656172');
INSERT INTO sluice.execution VALUES (123, 123, 123, 0, 14, NULL, 'children', 1893456000000, 1, '\x3a020200021c000a80d0adac9b6e000202f801000210020c7369676e616c');
INSERT INTO sluice.execution VALUES (22, 27, 22, 22, 2, 'dead', 'job', 1893456000000, 0, '\x720c0c02020408646561640680d0adac9b6e2a00000000024256020602086465616480d0adac9b6e80d0adac9b6e000002020e72656675736564');
INSERT INTO sluice.execution VALUES (123, 124, 123, 123, 14, 'first', 'event', 1893456000000, 0, '\x56040402021c0a66697273740c80d0adac9b6e0a00000000000000000000000000000210800202086e656172');
INSERT INTO sluice.execution VALUES (22, 23, 22, 22, 2, 'call', 'trigger', 1893456000000, 0, '\xcc0104040202040863616c6c0280d0adac9b6e2600000000022c520200020863616c6c80d0adac9b6e80d0adac9b6e06023a80d0adac9b6e020c7374617475731010000a6561726c79000863616c6c00000000000000000000000000000000aec980dbedf8a79b21');
INSERT INTO sluice.execution VALUES (129, 129, 129, 0, 15, NULL, 'children', 1893456000000, 1, '\x38020200021e000a80d0adac9b6e000202840200020e020a7265616479');
INSERT INTO sluice.execution VALUES (22, 22, 22, 0, 2, NULL, 'children', 1893456000000, 5, '\xac010202000204000a80d0adac9b6e0012122e36383a3c3e407478040c616d6f756e740e0e0008312e31300a6974656d73201c001a5b2261222c2262222c2263225d020a0a064b2d31000000020002086a6f696e02000002');
INSERT INTO sluice.execution VALUES (22, 28, 22, 22, 2, 'each', 'children', 1893456000000, 0, '\xdc010e0e02020408656163680a80d0adac9b6e000202900106266e724f66416374697665496e7374616e6365730406022c6e724f66436f6d706c65746564496e7374616e6365730406021a6e724f66496e7374616e63657304060600000000000000000000000000020c060204025806');
INSERT INTO sluice.execution VALUES (22, 72, 22, 28, 2, 'each', 'trigger', 1893456000000, 0, '\x7266660e020408656163680280d0adac9b6e68000004086974656d0810000262166c6f6f70436f756e7465720406020000000000000000020002');
INSERT INTO sluice.execution VALUES (74, 75, 74, 74, 9, 'work', 'job', 1893456000000, 0, '\x9e01040402021208776f726b0680d0adac9b6e0a00000000023a9e010204000080d0adac9b6e80c0e0fe9b6e0601020000000002740277000000000000000000000000000000000096f890ffd9f9aee803');
INSERT INTO sluice.execution VALUES (129, 130, 129, 129, 15, 'send', 'job', 1893456000000, 0, '\x5e040402021e0873656e640680d0adac9b6e0a00000000022e8c020200020873656e6480d0adac9b6e80d0adac9b6e06');
INSERT INTO sluice.execution VALUES (74, 74, 74, 0, 9, NULL, 'children', 1893456000000, 3, '\xc4010202000212000a80d0adac9b6e0002029601040a6f7264657204060e0c7469636b65747210006c37342d37352e3165383564653663666632316530622e39303664373331646666316136666266323262663865366663326566353664640206060241');
INSERT INTO sluice.execution VALUES (81, 81, 81, 0, 12, NULL, 'children', 1893456000000, 1, '\x780202000218000a80d0adac9b6e000404a401ac01000210020c73636f70657300000000000206616c6c0200000000000000000000000206616c6cac01');
INSERT INTO sluice.execution VALUES (81, 82, 81, 81, 12, 'all', 'join', 1893456000000, 0, '\x54040402021806616c6c0880d0adac9b6e260000000000000000205f666c6f775f717569636b5f5f616c6c');
INSERT INTO sluice.execution VALUES (81, 86, 81, 81, 12, 'box', 'children', 1893456000000, 0, '\x600c0c02021806626f780a80d0adac9b6e140606b601ba01bc0100000000000000000000040000000000000004b601bc01');
INSERT INTO sluice.execution VALUES (81, 91, 81, 86, 12, 'amended', 'standby', 1893456000000, 0, '\x5c16160c02180e616d656e6465640c80d0adac9b6e0000000000000000000000000600000212b801000a616d656e64');
INSERT INTO sluice.execution VALUES (81, 93, 81, 86, 12, 'sign', 'children', 1893456000000, 0, '\xf0011a1a0c0218087369676e0a80d0adac9b6e000404cc01ce0106266e724f66416374697665496e7374616e6365730406042c6e724f66436f6d706c65746564496e7374616e63657302061a6e724f66496e7374616e63657304060400000000000000000000000000021e04feffffffffffffffff010400ca01');
INSERT INTO sluice.execution VALUES (81, 94, 81, 86, 12, 'remind', 'standby', 1893456000000, 0, '\x9e011c1c0c02180c72656d696e640c80d0adac9b6e1e000000000226c0010802000080d0adac9b6e808ec0ad9b6e0600000000000006000000022c808ec0ad9b6e021052322f505432304d80d0adac9b6e');
INSERT INTO sluice.execution VALUES (81, 102, 81, 93, 12, 'sign', 'task', 1893456000000, 0, '\x602c2c1a0218087369676e0480d0adac9b6e30000002166c6f6f70436f756e74657202060000000206d201640000000002');
INSERT INTO sluice.execution VALUES (81, 103, 81, 93, 12, 'sign', 'task', 1893456000000, 0, '\x662e2e1a0218087369676e0480d0adac9b6e34000002166c6f6f70436f756e7465720406020000000206d6016400000000020002');
INSERT INTO sluice.execution VALUES (108, 108, 108, 0, 13, NULL, 'children', 1893456000000, 1, '\x5e020200021a000a80d0adac9b6e000202da01020e69735265616479020202200212636f6e646974696f6e0000000002');
INSERT INTO sluice.execution VALUES (108, 109, 108, 108, 13, 'ready', 'event', 1893456000000, 0, '\x4c040402021a0a72656164790c80d0adac9b6e0a00000000000000000000000000000206e20104');
INSERT INTO sluice.execution VALUES (114, 121, 114, 115, 14, 'first', 'standby', 1893456000000, 0, '\x78101004021c0a66697273740680d0adac9b6e00000000000226f4010a00000080d0adac9b6e80d0adac9b6e060000000000020a68656172640402020a');
INSERT INTO sluice.execution VALUES (114, 114, 114, 0, 14, NULL, 'children', 1893456000000, 2, '\x3c020200021c000a80d0adac9b6e000202e601000212040e636f7572696572');
INSERT INTO sluice.execution VALUES (141, 142, 141, 141, 15, 'send', 'job', 1893456000000, 0, '\x70040402021e0873656e640680d0adac9b6e0a000000000240a4020200020873656e6480d0adac9b6e80d0adac9b6e06000000000000000002');
INSERT INTO sluice.execution VALUES (148, 148, 148, 0, 17, NULL, 'children', 1893456000000, 1, '\x3e0202000222000a80d0adac9b6e000202aa020002140210656e746572696e67');
INSERT INTO sluice.execution VALUES (135, 136, 135, 135, 15, 'send', 'job', 1893456000000, 0, '\x74040402021e0873656e640680d0adac9b6e0a00000000024498020202020873656e6480d0adac9b6ea0ecaeac9b6e040002020e6e6f7420796574');
INSERT INTO sluice.execution VALUES (135, 135, 135, 0, 15, NULL, 'children', 1893456000000, 3, '\x38020200021e000a80d0adac9b6e000202900200020e060a7265747279');
INSERT INTO sluice.execution VALUES (141, 141, 141, 0, 15, NULL, 'children', 1893456000000, 2, '\x52020200021e000a80d0adac9b6e0002029c02000228041273757370656e646564000000000000000002');
INSERT INTO sluice.execution VALUES (148, 149, 148, 148, 17, 'before', 'job', 1893456000000, 0, '\x5a04040202220c6265666f72650680d0adac9b6e00000000000226b0020000020080d0adac9b6e80d0adac9b6e06');
INSERT INTO sluice.execution VALUES (166, 166, 166, 0, 16, NULL, 'children', 1893456000000, 4, '\xc0010202000220000a80d0adac9b6e000202ce02020c7469636b6574781000723136362d3136372e313130323164396666613563363566632e6435393866613130343832646135353038613138393534353266643135373566020e080a61736b6564');
INSERT INTO sluice.execution VALUES (153, 154, 153, 153, 17, 'before', 'job', 1893456000000, 0, '\x5a04040202220c6265666f72650680d0adac9b6e0c000000000226be020400020080d0adac9b6e80d0adac9b6e06');
INSERT INTO sluice.execution VALUES (153, 153, 153, 0, 17, NULL, 'children', 1893456000000, 3, '\x3c0202000222000a80d0adac9b6e000202b402000212060e6c656176696e67');
INSERT INTO sluice.execution VALUES (160, 160, 160, 0, 18, NULL, 'children', 1893456000000, 1, '\x3a0202000224000a80d0adac9b6e000202c202000210020c776f726b6572');
INSERT INTO sluice.execution VALUES (160, 161, 160, 160, 18, 'fetch', 'job', 1893456000000, 0, '\x6e04040202240a66657463680680d0adac9b6e0a00000000023cca020200000080d0adac9b6e80d0adac9b6e060000000000000866726565');
INSERT INTO sluice.execution VALUES (166, 167, 166, 166, 16, 'ask', 'trigger', 1893456000000, 0, '\x6004040202200661736b0280d0adac9b6e0a00000000000000000000000000000000000000000000f897e3a5ffe78e8222');
INSERT INTO sluice.execution VALUES (192, 192, 192, 0, 15, NULL, 'children', 1893456000000, 1, '\xa002020200021e000a80d0adac9b6e000202820302086d657461d2011c00ca017b22747269676765724e616d65223a22696e626f78222c2274696d657374616d70223a22323033302d30312d30315430303a30303a30302e3030305a222c2273696d756c6174696f6e223a66616c73652c2273696d756c6174696f6e4c696d6974223a307d02160212747269676765726564');
INSERT INTO sluice.execution VALUES (192, 193, 192, 192, 15, 'send', 'job', 1893456000000, 0, '\x5e040402021e0873656e640680d0adac9b6e0a00000000022e8a030200020873656e6480d0adac9b6e80d0adac9b6e06');
INSERT INTO sluice.execution VALUES (202, 203, 202, 202, 15, 'send', 'nothing', 1893456000000, 0, '\x6a040402021e0873656e640080d0adac9b6e0a0000000000000000000000000000000000000000000000000002029e0380d0adac9b6e');
INSERT INTO sluice.execution VALUES (202, 202, 202, 0, 15, NULL, 'children', 1893456000000, 2, '\x38020200021e000a80d0adac9b6e000202960300020e040a737475636b');
INSERT INTO sluice.execution VALUES (209, 210, 209, 209, 15, 'send', 'job', 1893456000000, 0, '\x64040402021e0873656e640680d0adac9b6e0a000000000234ac030204020873656e6480d0adac9b6e80d0adac9b6e068e0102');
INSERT INTO sluice.execution VALUES (209, 209, 209, 0, 15, NULL, 'children', 1893456000000, 2, '\x42020200021e000a80d0adac9b6e000202a403000218040e72756e6e696e6700ac03');
INSERT INTO sluice.flow VALUES (31557600, 0, 19, 2);
INSERT INTO sluice.format VALUES (7, 4);
INSERT INTO sluice.history VALUES (22, 1, 1893456000000, '\x14000204060a73746172742c02020408225f666c6f775f73746172745f5f666f726b120002040a08666f726b2a02020418205f666c6f775f666f726b5f5f63616c6c2a02020c1a205f666c6f775f666f726b5f5f646561642a02020e1c205f666c6f775f666f726b5f5f656163682e0202101e245f666c6f775f666f726b5f5f6e65737465642a02021220205f666c6f775f666f726b5f5f726163652e02021422245f666c6f775f666f726b5f5f7265766965772a02021624205f666c6f775f666f726b5f5f626f6f6b12000212380872616365120002164408626f6f6b14003436480a626567696e3002021250265f666c6f775f726163655f5f6d6573736167652c02024a52225f666c6f775f726163655f5f74696d65722a02021654205f666c6f775f626f6f6b5f5f6a6f696e2e02343656245f666c6f775f626567696e5f5f696e6e6572');
INSERT INTO sluice.history VALUES (22, 3, 1893456000000, '\x2408020c2c0864656164000e72656675736564120a020c2c0864656164');
INSERT INTO sluice.history VALUES (22, 4, 1893456000000, '\x12100204280863616c6c');
INSERT INTO sluice.history VALUES (22, 5, 1893456000000, '\x1e12023000086561636800087365656e12000230460865616368500402303000000006086974656d0810000261166c6f6f70436f756e7465720206087365656e040602');
INSERT INTO sluice.history VALUES (74, 1, 1893456000000, '\x14000204060a73746172740e02020408046631');
INSERT INTO sluice.history VALUES (74, 3, 1893456000000, '\x1a1402020000000c7469636b6574');
INSERT INTO sluice.history VALUES (81, 1, 1893456000000, '\x20000204061673636f706573537461727438020204082e5f666c6f775f73636f70657353746172745f5f736f6d65120002040a08736f6d652c0202040e225f666c6f775f736f6d655f5f717569636b2802020c101e5f666c6f775f736f6d655f5f626f7814000204120a717569636b2a02020424205f666c6f775f717569636b5f5f616c6c1a00021a2210626f7853746172743202021a28285f666c6f775f626f7853746172745f5f7369676e');
INSERT INTO sluice.history VALUES (108, 1, 1893456000000, '\x16000204060c6f70656e65643002020408265f666c6f775f6f70656e65645f5f7265616479');
INSERT INTO sluice.history VALUES (114, 1, 1893456000000, '\x2200020406187369676e616c7353746172743c02020408325f666c6f775f7369676e616c7353746172745f5f6669727374');
INSERT INTO sluice.history VALUES (123, 1, 1893456000000, '\x2200020406187369676e616c7353746172743c02020408325f666c6f775f7369676e616c7353746172745f5f6669727374');
INSERT INTO sluice.history VALUES (129, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.history VALUES (135, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.history VALUES (135, 3, 1893456000000, '\x240802040c0873656e64000e6e6f7420796574');
INSERT INTO sluice.history VALUES (141, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.history VALUES (141, 2, 1893456000000, '\x06160202');
INSERT INTO sluice.history VALUES (148, 1, 1893456000000, '\x1e0002040614706175736553746172743a02020408305f666c6f775f706175736553746172745f5f6265666f7265');
INSERT INTO sluice.history VALUES (153, 1, 1893456000000, '\x1e0002040614706175736553746172743a02020408305f666c6f775f706175736553746172745f5f6265666f7265');
INSERT INTO sluice.history VALUES (160, 1, 1893456000000, '\x200002040616776f726b657253746172743a02020408305f666c6f775f776f726b657253746172745f5f6665746368');
INSERT INTO sluice.history VALUES (166, 1, 1893456000000, '\x200002040616616e73776572537461727436020204082c5f666c6f775f616e7377657253746172745f5f61736b');
INSERT INTO sluice.history VALUES (166, 3, 1893456000000, '\x100602040c0661736b');
INSERT INTO sluice.history VALUES (166, 4, 1893456000000, '\x1a1402020000000c7469636b6574');
INSERT INTO sluice.history VALUES (172, 1, 1893456000000, '\x200002040616616e73776572537461727436020204082c5f666c6f775f616e7377657253746172745f5f61736b');
INSERT INTO sluice.history VALUES (172, 3, 1893456000000, '\x100602040c0661736b');
INSERT INTO sluice.history VALUES (172, 4, 1893456000000, '\x1a1402020000000c7469636b6574');
INSERT INTO sluice.history VALUES (172, 5, 1893456000000, '\x10120204000661736b100002040a0661736b960104020202000000020c7469636b6574761000703137322d3137332e6234313962366162633864623762612e3161393765636332306363323031643065643863343830366266366563303961');
INSERT INTO sluice.history VALUES (178, 1, 1893456000000, '\x200002040616616e73776572537461727436020204082c5f666c6f775f616e7377657253746172745f5f61736b');
INSERT INTO sluice.history VALUES (178, 2, 1893456000000, '\x101002040c0661736b');
INSERT INTO sluice.history VALUES (178, 3, 1893456000000, '\x260002040a0661736b001277697468647261776e');
INSERT INTO sluice.history VALUES (192, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.history VALUES (202, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.history VALUES (202, 2, 1893456000000, '\xca010e02040c0873656e6400b20174686520657865637574696f6e20697320737475636b20756e74696c20697420697320726573656e74206f72206d6f7665642c206f722069747320696e7374616e63652069732063616e63656c6c6564202862792061646129');
INSERT INTO sluice.history VALUES (209, 1, 1893456000000, '\x1a00020406106a6f6253746172743202020408285f666c6f775f6a6f6253746172745f5f73656e64');
INSERT INTO sluice.indexed_value VALUES (74, 74, 1, 1687423926407443406);
INSERT INTO sluice.indexed_variable VALUES (1, 'order', 1, 0);
INSERT INTO sluice.indexed_variable VALUES (2, 'isReady', 0, 0);
INSERT INTO sluice.instance VALUES (22, 22, NULL, 2, 'K-1', NULL, 1893456000000, NULL, 'start', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (47, 22, 22, 3, NULL, NULL, 1893456000000, NULL, 'begin', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (74, 74, NULL, 9, 'A', NULL, 1893456000000, NULL, 'start', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (81, 81, NULL, 12, 'scopes', NULL, 1893456000000, NULL, 'scopesStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (108, 108, NULL, 13, 'condition', NULL, 1893456000000, NULL, 'opened', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (114, 114, NULL, 14, 'courier', NULL, 1893456000000, NULL, 'signalsStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (123, 123, NULL, 14, 'signal', NULL, 1893456000000, NULL, 'signalsStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (129, 129, NULL, 15, 'ready', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (135, 135, NULL, 15, 'retry', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (141, 141, NULL, 15, 'suspended', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 1, NULL);
INSERT INTO sluice.instance VALUES (148, 148, NULL, 17, 'entering', NULL, 1893456000000, NULL, 'pauseStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (153, 153, NULL, 17, 'leaving', NULL, 1893456000000, NULL, 'pauseStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (160, 160, NULL, 18, 'worker', NULL, 1893456000000, NULL, 'workerStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (166, 166, NULL, 16, 'asked', NULL, 1893456000000, NULL, 'answerStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (172, 172, NULL, 16, 'answered', NULL, 1893456000000, NULL, 'answerStart', 1893456000000, 'ask', NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (178, 178, NULL, 16, 'stray', NULL, 1893456000000, NULL, 'answerStart', 1893456000000, NULL, 'withdrawn', NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (192, 192, NULL, 15, 'triggered', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 0, 191);
INSERT INTO sluice.instance VALUES (202, 202, NULL, 15, 'stuck', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.instance VALUES (209, 209, NULL, 15, 'running', NULL, 1893456000000, NULL, 'jobStart', NULL, NULL, NULL, NULL, 0, NULL);
INSERT INTO sluice.job VALUES (6, 7, 6, 0, 4, 'tick', '', 'timer-start-event', 1, ':daily', 1893542400000, 1893456000000, 0, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (22, 41, 23, 22, 2, 'call', '', 'async-continuation', 0, 'call', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (22, 68, 58, 22, 2, 'timer', '', 'trigger-timer', 1, ':waits', 1893542400000, 1893456000000, 0, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (22, 43, 27, 22, 2, 'dead', '', 'async-continuation', 3, 'dead', 1893456000000, 1893456000000, 1, 0, 0, 0, 'refused', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (74, 79, 75, 74, 9, 'work', '', 'external-worker', 2, '@t', 1893542400000, 1893456000000, 0, 3, 0, -1, '', 't', 'w', 0);
INSERT INTO sluice.job VALUES (81, 96, 94, 81, 12, 'remind', '', 'trigger-timer', 1, ':scopes', 1893457200000, 1893456000000, 0, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (114, 122, 121, 114, 14, 'first', '', 'event', 0, ':signals', 1893456000000, 1893456000000, 0, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (129, 134, 130, 129, 15, 'send', '', 'async-continuation', 0, 'send', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (135, 140, 136, 135, 15, 'send', '', 'async-continuation', 1, 'send', 1893456010000, 1893456000000, 1, 2, 0, 0, 'not yet', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (141, 146, 142, 141, 15, 'send', '', 'async-continuation', 4, 'send', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (148, 152, 149, 148, 17, 'before', '', 'async-continuation', 0, ':pause', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (153, 159, 154, 153, 17, 'before', '', 'async-after', 0, ':pause', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (160, 165, 161, 160, 18, 'fetch', '', 'external-worker', 0, '@free', 1893456000000, 1893456000000, 0, 3, 0, 0, '', 'free', NULL, 0);
INSERT INTO sluice.job VALUES (192, 197, 193, 192, 15, 'send', '', 'async-continuation', 0, 'send', 1893456000000, 1893456000000, 1, 3, 0, 0, '', NULL, NULL, 0);
INSERT INTO sluice.job VALUES (209, 214, 210, 209, 15, 'send', '', 'async-continuation', 2, 'send', 1893456000000, 1893456000000, 1, 3, 0, 71, '', NULL, NULL, 0);
INSERT INTO sluice.message VALUES (80, 1, 'paid', '', 3999722756361994538, 1893456000000, 1893542400000, 0, 1893456002000, 0, '', '\x34000000020a6f7264657204060e00000000d48486d0f9a9ef816f', '\x020c616d6f756e7404060a');
INSERT INTO sluice.node VALUES (71, 'vm:7598', 1799532431879);
INSERT INTO sluice.planned_suspension VALUES (186, 17, 1893457800000, 1, 0, 0);
INSERT INTO sluice.request VALUES ('\x0600026b', '\x11f32bd2805550c9f07a50bc4433ded3', 1893542400000, '\x5452043734000241166f7574736964653a313a390e6f757473696465000080d0adac9b6e000a7374617274');
INSERT INTO sluice.resource VALUES (1, 'waits.bpmn', '\x3c646566696e6974696f6e7320786d6c6e733d22687474703a2f2f7777772e6f6d672e6f72672f737065632f42504d4e2f32303130303532342f4d4f44454c2220786d6c6e733a666c6f7761626c653d22687474703a2f2f666c6f7761626c652e6f72672f62706d6e223e0a20203c6d6573736167652069643d227265706c7922206e616d653d227265706c79222f3e0a20203c7369676e616c2069643d2273746f7022206e616d653d2273746f70222f3e0a20203c70726f636573732069643d227761697473223e0a202020203c73746172744576656e742069643d227374617274222f3e0a202020203c706172616c6c656c476174657761792069643d22666f726b222f3e0a202020203c736572766963655461736b2069643d2263616c6c2220666c6f7761626c653a636c6173733d2263616c6c2220666c6f7761626c653a6173796e633d22747275652220666c6f7761626c653a7472696767657261626c653d2274727565222f3e0a202020203c736572766963655461736b2069643d22646561642220666c6f7761626c653a636c6173733d22646561642220666c6f7761626c653a6173796e633d2274727565222f3e0a202020203c726563656976655461736b2069643d2265616368223e0a2020202020203c6d756c7469496e7374616e63654c6f6f7043686172616374657269737469637320697353657175656e7469616c3d22747275652220666c6f7761626c653a636f6c6c656374696f6e3d226974656d732220666c6f7761626c653a656c656d656e745661726961626c653d226974656d223e0a20202020202020203c657874656e73696f6e456c656d656e74733e0a202020202020202020203c666c6f7761626c653a7661726961626c654167677265676174696f6e207461726765743d22726573756c7473223e0a2020202020202020202020203c7661726961626c6520736f757263653d226974656d222f3e0a2020202020202020202020203c7661726961626c6520736f757263653d227365656e222f3e0a202020202020202020203c2f666c6f7761626c653a7661726961626c654167677265676174696f6e3e0a20202020202020203c2f657874656e73696f6e456c656d656e74733e0a2020202020203c2f6d756c7469496e7374616e63654c6f6f704368617261637465726973746963733e0a202020203c2f726563656976655461736b3e0a202020203c63616c6c41637469766974792069643d226e6573746564222063616c6c6564456c656d656e743d2263616c6c6564222f3e0a202020203c6576656e744261736564476174657761792069643d2272616365222f3e0a202020203c696e7465726d65646961746543617463684576656e742069643d226d657373616765223e3c6d6573736167654576656e74446566696e6974696f6e206d6573736167655265663d227265706c79222f3e3c2f696e7465726d65646961746543617463684576656e743e0a202020203c696e7465726d65646961746543617463684576656e742069643d2274696d6572223e0a2020202020203c74696d65724576656e74446566696e6974696f6e3e3c74696d654475726174696f6e3e5031443c2f74696d654475726174696f6e3e3c2f74696d65724576656e74446566696e6974696f6e3e0a202020203c2f696e7465726d65646961746543617463684576656e743e0a202020203c6578636c7573697665476174657761792069643d22656974686572222f3e0a202020203c757365725461736b2069643d227265766965772220666c6f7761626c653a63616e64696461746547726f7570733d227269736b222f3e0a202020203c626f756e646172794576656e742069643d2273746f7070656422206174746163686564546f5265663d22726576696577223e3c7369676e616c4576656e74446566696e6974696f6e207369676e616c5265663d2273746f70222f3e3c2f626f756e646172794576656e743e0a202020203c7461736b2069643d22626f6f6b222f3e0a202020203c626f756e646172794576656e742069643d22626f6f6b656422206174746163686564546f5265663d22626f6f6b223e3c636f6d70656e736174654576656e74446566696e6974696f6e2f3e3c2f626f756e646172794576656e743e0a202020203c736572766963655461736b2069643d22756e646f22206973466f72436f6d70656e736174696f6e3d22747275652220666c6f7761626c653a636c6173733d22756e646f222f3e0a202020203c6173736f63696174696f6e20736f757263655265663d22626f6f6b656422207461726765745265663d22756e646f222f3e0a202020203c706172616c6c656c476174657761792069643d226a6f696e222f3e0a202020203c696e7465726d6564696174655468726f774576656e742069643d22636f6d70656e73617465223e3c636f6d70656e736174654576656e74446566696e6974696f6e2f3e3c2f696e7465726d6564696174655468726f774576656e743e0a202020203c656e644576656e742069643d22656e64222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22737461727422207461726765745265663d22666f726b222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d2263616c6c222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d2264656164222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d2265616368222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d226e6573746564222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d2272616365222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d22726576696577222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666f726b22207461726765745265663d22626f6f6b222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d2263616c6c22207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226465616422207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226561636822207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226e657374656422207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d2272657669657722207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22626f6f6b22207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d227261636522207461726765745265663d226d657373616765222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d227261636522207461726765745265663d2274696d6572222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226d65737361676522207461726765745265663d22656974686572222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d2274696d657222207461726765745265663d22656974686572222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d2265697468657222207461726765745265663d226a6f696e222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226a6f696e22207461726765745265663d22636f6d70656e73617465222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22636f6d70656e7361746522207461726765745265663d22656e64222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d2263616c6c6564223e0a202020203c73746172744576656e742069643d22626567696e222f3e0a202020203c726563656976655461736b2069643d22696e6e6572222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22626567696e22207461726765745265663d22696e6e6572222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d226461696c79223e0a202020203c73746172744576656e742069643d227469636b223e3c74696d65724576656e74446566696e6974696f6e3e3c74696d654379636c653e522f5031443c2f74696d654379636c653e3c2f74696d65724576656e74446566696e6974696f6e3e3c2f73746172744576656e743e0a20203c2f70726f636573733e0a3c2f646566696e6974696f6e733e0a');
INSERT INTO sluice.resource VALUES (8, 'outside.bpmn', '\x3c646566696e6974696f6e7320786d6c6e733d22687474703a2f2f7777772e6f6d672e6f72672f737065632f42504d4e2f32303130303532342f4d4f44454c2220786d6c6e733a666c6f7761626c653d22687474703a2f2f666c6f7761626c652e6f72672f62706d6e220a202020202020202020202020207461726765744e616d6573706163653d227465737473223e0a20203c6d6573736167652069643d227061696422206e616d653d2270616964222f3e0a20203c70726f636573732069643d226f757473696465223e0a202020203c73746172744576656e742069643d227374617274222f3e0a202020203c736572766963655461736b2069643d22776f726b2220666c6f7761626c653a747970653d2265787465726e616c2d776f726b65722220666c6f7761626c653a746f7069633d2274222f3e0a202020203c726563656976655461736b2069643d22616e73776572222f3e0a202020203c696e7465726d65646961746543617463684576656e742069643d227061796d656e74223e3c6d6573736167654576656e74446566696e6974696f6e206d6573736167655265663d2270616964222f3e3c2f696e7465726d65646961746543617463684576656e743e0a202020203c73657175656e6365466c6f772069643d2266312220736f757263655265663d22737461727422207461726765745265663d22776f726b222f3e0a202020203c73657175656e6365466c6f772069643d2266322220736f757263655265663d22776f726b22207461726765745265663d22616e73776572222f3e0a202020203c73657175656e6365466c6f772069643d2266332220736f757263655265663d22616e7377657222207461726765745265663d227061796d656e74222f3e0a20203c2f70726f636573733e0a3c2f646566696e6974696f6e733e0a');
INSERT INTO sluice.resource VALUES (11, 'more.bpmn', '\x3c646566696e6974696f6e7320786d6c6e733d22687474703a2f2f7777772e6f6d672e6f72672f737065632f42504d4e2f32303130303532342f4d4f44454c2220786d6c6e733a666c6f7761626c653d22687474703a2f2f666c6f7761626c652e6f72672f62706d6e220a20202020202020202020202020786d6c6e733a63616d756e64613d22687474703a2f2f63616d756e64612e6f72672f736368656d612f312e302f62706d6e223e0a20203c6d6573736167652069643d226f70656e22206e616d653d226f70656e222f3e0a20203c6d6573736167652069643d22616d656e6422206e616d653d22616d656e64222f3e0a20203c7369676e616c2069643d22676f22206e616d653d22676f222f3e0a20203c7369676e616c2069643d226e65617222206e616d653d226e656172222f3e0a20203c70726f636573732069643d2273636f706573223e0a202020203c73746172744576656e742069643d2273636f7065735374617274222f3e0a202020203c696e636c7573697665476174657761792069643d22736f6d65222f3e0a202020203c7461736b2069643d22717569636b222f3e0a202020203c73756250726f636573732069643d22626f78223e0a2020202020203c73746172744576656e742069643d22626f785374617274222f3e0a2020202020203c757365725461736b2069643d227369676e223e0a20202020202020203c6d756c7469496e7374616e63654c6f6f704368617261637465726973746963733e3c6c6f6f7043617264696e616c6974793e323c2f6c6f6f7043617264696e616c6974793e3c2f6d756c7469496e7374616e63654c6f6f704368617261637465726973746963733e0a2020202020203c2f757365725461736b3e0a2020202020203c73657175656e6365466c6f7720736f757263655265663d22626f78537461727422207461726765745265663d227369676e222f3e0a2020202020203c73756250726f636573732069643d22616d656e646d656e74222074726967676572656442794576656e743d2274727565223e0a20202020202020203c73746172744576656e742069643d22616d656e64656422206973496e74657272757074696e673d2266616c7365223e3c6d6573736167654576656e74446566696e6974696f6e206d6573736167655265663d22616d656e64222f3e3c2f73746172744576656e743e0a2020202020203c2f73756250726f636573733e0a202020203c2f73756250726f636573733e0a202020203c626f756e646172794576656e742069643d2272656d696e6422206174746163686564546f5265663d22626f78222063616e63656c41637469766974793d2266616c7365223e0a2020202020203c74696d65724576656e74446566696e6974696f6e3e3c74696d654379636c653e52322f505432304d3c2f74696d654379636c653e3c2f74696d65724576656e74446566696e6974696f6e3e0a202020203c2f626f756e646172794576656e743e0a202020203c696e636c7573697665476174657761792069643d22616c6c222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d2273636f706573537461727422207461726765745265663d22736f6d65222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22736f6d6522207461726765745265663d22717569636b222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22736f6d6522207461726765745265663d22626f78222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22717569636b22207461726765745265663d22616c6c222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22626f7822207461726765745265663d22616c6c222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d22636f6e646974696f6e223e0a202020203c73746172744576656e742069643d226f70656e6564223e3c6d6573736167654576656e74446566696e6974696f6e206d6573736167655265663d226f70656e222f3e3c2f73746172744576656e743e0a202020203c696e7465726d65646961746543617463684576656e742069643d227265616479223e0a2020202020203c636f6e646974696f6e616c4576656e74446566696e6974696f6e3e3c636f6e646974696f6e3e247b697352656164797d3c2f636f6e646974696f6e3e3c2f636f6e646974696f6e616c4576656e74446566696e6974696f6e3e0a202020203c2f696e7465726d65646961746543617463684576656e743e0a202020203c73657175656e6365466c6f7720736f757263655265663d226f70656e656422207461726765745265663d227265616479222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d227369676e616c73223e0a202020203c73746172744576656e742069643d227369676e616c735374617274222f3e0a202020203c696e7465726d65646961746543617463684576656e742069643d226669727374223e3c7369676e616c4576656e74446566696e6974696f6e207369676e616c5265663d226e656172222f3e3c2f696e7465726d65646961746543617463684576656e743e0a202020203c696e7465726d65646961746543617463684576656e742069643d227365636f6e64223e3c7369676e616c4576656e74446566696e6974696f6e207369676e616c5265663d22676f222f3e3c2f696e7465726d65646961746543617463684576656e743e0a202020203c73657175656e6365466c6f7720736f757263655265663d227369676e616c73537461727422207461726765745265663d226669727374222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22666972737422207461726765745265663d227365636f6e64222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d226a6f62223e0a202020203c73746172744576656e742069643d226a6f625374617274222f3e0a202020203c736572766963655461736b2069643d2273656e642220666c6f7761626c653a636c6173733d2273656e642220666c6f7761626c653a6173796e633d2274727565222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d226a6f62537461727422207461726765745265663d2273656e64222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d22616e73776572223e0a202020203c73746172744576656e742069643d22616e737765725374617274222f3e0a202020203c736572766963655461736b2069643d2261736b2220666c6f7761626c653a636c6173733d2273656e642220666c6f7761626c653a6173796e633d22747275652220666c6f7761626c653a7472696767657261626c653d2274727565222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22616e73776572537461727422207461726765745265663d2261736b222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d227061757365223e0a202020203c73746172744576656e742069643d2270617573655374617274222f3e0a202020203c7461736b2069643d226265666f72652220666c6f7761626c653a6173796e633d2274727565222063616d756e64613a6173796e6341667465723d2274727565222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d227061757365537461727422207461726765745265663d226265666f7265222f3e0a20203c2f70726f636573733e0a20203c70726f636573732069643d22776f726b6572223e0a202020203c73746172744576656e742069643d22776f726b65725374617274222f3e0a202020203c736572766963655461736b2069643d2266657463682220666c6f7761626c653a747970653d2265787465726e616c2d776f726b65722220666c6f7761626c653a746f7069633d2266726565222f3e0a202020203c73657175656e6365466c6f7720736f757263655265663d22776f726b6572537461727422207461726765745265663d226665746368222f3e0a20203c2f70726f636573733e0a3c2f646566696e6974696f6e733e0a');
INSERT INTO sluice.resource VALUES (188, 'inbox.trigger', '\x3c747269676765723e3c6e616d653e696e626f783c2f6e616d653e3c636c6173733e6d616e75616c3c2f636c6173733e3c70726f6365737369643e6a6f623c2f70726f6365737369643e3c2f747269676765723e');
INSERT INTO sluice.resource VALUES (188, 'early.trigger', '\x3c747269676765723e3c6e616d653e6561726c793c2f6e616d653e3c636c6173733e6d616e75616c3c2f636c6173733e3c70726f6365737369643e6c617465723c2f70726f6365737369643e3c2f747269676765723e');
INSERT INTO sluice.sequence VALUES (673);
INSERT INTO sluice.setting VALUES ('callback base', '\x68747470733a2f2f666c6f772e6578616d706c652f');
INSERT INTO sluice.setting VALUES ('lease 71', '\x35303030');
INSERT INTO sluice.setting VALUES ('callback key', '\x0353ee4cc7eb14b426eded623b153d6605cf4e53e5e40f6894e41055282b6338');
INSERT INTO sluice.start_mark VALUES (191, '96c6b97eff0672cc0e6a3d6600d18869', '\x6576656e742031', '\x', '\x', 198, 0, 1893456000000);
INSERT INTO sluice.start_mark VALUES (190, 'ce42b705446e977f6edb7d4f5e47dfa4', '\x6576656e742032', '\x', '\x', 200, 0, 1893456000000);
INSERT INTO sluice.start_request VALUES (198, 191, 1893456000000, 'event 1', 1, 192, 192, '', NULL);
INSERT INTO sluice.start_request VALUES (200, 190, 1893456000000, 'event 2', 0, 0, 0, 'no process with the key ''later'' is deployed', '\x2202086b6570740406060e6576656e742032');
INSERT INTO sluice.start_trigger VALUES (190, 'early', 'manual', '', 'later', 'deployment 188 early.trigger', '', 1893456000000, 0, 0, 0, 1893456000000, 0, 0, 1, NULL, '', NULL, '', NULL);
INSERT INTO sluice.start_trigger VALUES (191, 'inbox', 'manual', '', 'job', 'deployment 188 inbox.trigger', '', 1893456000000, 0, 1, 1, 1893456000000, 0, 0, 1, NULL, '', NULL, '', '\x31');
INSERT INTO sluice.stray_trigger VALUES (178, 184, 179, 178, 16, 'ask', 1893456000000, 'withdrawn', '\x020c7374617475730e1000086c6f7374');
INSERT INTO sluice.subscription VALUES (20, 21, 20, 0, 13, 'opened', 'message', 'open', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (22, 66, 30, 22, 2, 'message', 'message', 'reply', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (22, 54, 52, 22, 2, 'stopped', 'signal', 'stop', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (81, 92, 91, 81, 12, 'amended', 'message', 'amend', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (108, 113, 109, 108, 13, 'ready', 'conditional', '', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (114, 119, 115, 114, 14, 'first', 'signal', 'near', 1893456000000, NULL);
INSERT INTO sluice.subscription VALUES (123, 128, 124, 123, 14, 'first', 'signal', 'near', 1893456000000, NULL);
INSERT INTO sluice.tally VALUES (4, 'tick', 'event', 66, 0, 1);
INSERT INTO sluice.tally VALUES (13, 'opened', 'nothing', 96, 0, 1);
INSERT INTO sluice.tally VALUES (2, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'booked', 'standby', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'call', 'trigger', 1, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'each', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'each', 'trigger', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'join', 'join', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'message', 'event', 32, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'nested', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'review', 'task', 0, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'stopped', 'standby', 32, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'timer', 'event', 2, 0, 1);
INSERT INTO sluice.tally VALUES (3, '', 'children', 128, 0, 1);
INSERT INTO sluice.tally VALUES (3, 'inner', 'trigger', 128, 0, 1);
INSERT INTO sluice.tally VALUES (2, 'dead', 'job', 1, 0, 0);
INSERT INTO sluice.tally VALUES (2, 'dead', 'job', 3, 0, 0);
INSERT INTO sluice.tally VALUES (2, 'dead', 'job', 12, 0, 1);
INSERT INTO sluice.tally VALUES (9, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (9, 'work', 'job', 17, 0, 0);
INSERT INTO sluice.tally VALUES (9, 'work', 'job', 19, 0, 1);
INSERT INTO sluice.tally VALUES (12, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'all', 'join', 0, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'amended', 'standby', 32, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'box', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'remind', 'standby', 2, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'sign', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (12, 'sign', 'task', 0, 0, 2);
INSERT INTO sluice.tally VALUES (13, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (13, 'ready', 'event', 32, 0, 1);
INSERT INTO sluice.tally VALUES (14, 'first', 'standby', 1, 0, 1);
INSERT INTO sluice.tally VALUES (14, '', 'children', 0, 0, 2);
INSERT INTO sluice.tally VALUES (14, 'first', 'event', 32, 0, 2);
INSERT INTO sluice.tally VALUES (15, 'send', 'job', 10, 0, 1);
INSERT INTO sluice.tally VALUES (15, '', 'children', 256, 0, 1);
INSERT INTO sluice.tally VALUES (15, 'send', 'job', 5, 0, 1);
INSERT INTO sluice.tally VALUES (17, '', 'children', 0, 0, 2);
INSERT INTO sluice.tally VALUES (17, 'before', 'job', 1, 0, 2);
INSERT INTO sluice.tally VALUES (17, 'before', 'job', 3, 0, 0);
INSERT INTO sluice.tally VALUES (18, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (18, 'fetch', 'job', 17, 0, 1);
INSERT INTO sluice.tally VALUES (16, 'ask', 'trigger', 3, 0, 0);
INSERT INTO sluice.tally VALUES (16, 'ask', 'trigger', 0, 0, 1);
INSERT INTO sluice.tally VALUES (16, '', 'children', 0, 0, 1);
INSERT INTO sluice.tally VALUES (16, '', 'ended', 0, 0, 2);
INSERT INTO sluice.tally VALUES (16, 'ask', 'trigger', 1, 0, 0);
INSERT INTO sluice.tally VALUES (15, 'send', 'nothing', 0, 0, 1);
INSERT INTO sluice.tally VALUES (15, '', 'children', 0, 0, 5);
INSERT INTO sluice.tally VALUES (15, 'send', 'job', 1, 0, 2);
INSERT INTO sluice.tally VALUES (15, 'send', 'job', 3, 0, 1);
INSERT INTO sluice.task VALUES (22, 51, 31, 22, 2, 'review', NULL, NULL, NULL, NULL, NULL, 50, 1893456000000, NULL, NULL, NULL, 0);
INSERT INTO sluice.task VALUES (81, 105, 102, 81, 12, 'sign', NULL, NULL, NULL, NULL, NULL, 50, 1893456000000, NULL, NULL, NULL, 0);
INSERT INTO sluice.task VALUES (81, 107, 103, 81, 12, 'sign', NULL, NULL, NULL, NULL, NULL, 50, 1893456000000, NULL, NULL, NULL, 0);
INSERT INTO sluice.variable VALUES (22, 22, 'large', 22, '\xe0041000d804787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878787878');
INSERT INTO sluice.variable VALUES (22, 44, 'items 0', 0, '\x201c001a5b2261222c2262222c2263225d');
INSERT INTO sluice.variable VALUES (22, 44, 'result 0', 0, '\x341c002e5b7b226974656d223a2261222c227365656e223a317d5d');
INSERT INTO sluice.variable_hint VALUES (74, 74, 3999722756361994538);
ALTER TABLE ONLY sluice.access_token
    ADD CONSTRAINT access_token_digest_key UNIQUE (digest);
ALTER TABLE ONLY sluice.access_token
    ADD CONSTRAINT access_token_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sluice.audit
    ADD CONSTRAINT audit_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.audited
    ADD CONSTRAINT audited_pkey PRIMARY KEY (entry, instance);
ALTER TABLE ONLY sluice.callback
    ADD CONSTRAINT callback_pkey PRIMARY KEY (root, nonce);
ALTER TABLE ONLY sluice.candidate
    ADD CONSTRAINT candidate_pkey PRIMARY KEY (root, task, is_group, name);
ALTER TABLE ONLY sluice.candidate_starter
    ADD CONSTRAINT candidate_starter_pkey PRIMARY KEY (definition, is_group, name);
ALTER TABLE ONLY sluice.correlation_name
    ADD CONSTRAINT correlation_name_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sluice.definition
    ADD CONSTRAINT definition_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.deployed_trigger
    ADD CONSTRAINT deployed_trigger_pkey PRIMARY KEY (name, deployment);
ALTER TABLE ONLY sluice.deployment
    ADD CONSTRAINT deployment_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.execution
    ADD CONSTRAINT execution_pkey PRIMARY KEY (root, id);
ALTER TABLE ONLY sluice.flow
    ADD CONSTRAINT flow_pkey PRIMARY KEY (minute, shard);
ALTER TABLE ONLY sluice.history
    ADD CONSTRAINT history_pkey PRIMARY KEY (root, revision);
ALTER TABLE ONLY sluice.indexed_value
    ADD CONSTRAINT indexed_value_pkey PRIMARY KEY (root, instance, variable);
ALTER TABLE ONLY sluice.indexed_variable
    ADD CONSTRAINT indexed_variable_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.instance
    ADD CONSTRAINT instance_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.job
    ADD CONSTRAINT job_pkey PRIMARY KEY (root, id);
ALTER TABLE ONLY sluice.message
    ADD CONSTRAINT message_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.node_handler
    ADD CONSTRAINT node_handler_pkey PRIMARY KEY (node, handler);
ALTER TABLE ONLY sluice.node
    ADD CONSTRAINT node_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.planned_suspension
    ADD CONSTRAINT planned_suspension_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.request
    ADD CONSTRAINT request_pkey PRIMARY KEY (key);
ALTER TABLE ONLY sluice.resource
    ADD CONSTRAINT resource_pkey PRIMARY KEY (deployment, name);
ALTER TABLE ONLY sluice.setting
    ADD CONSTRAINT setting_pkey PRIMARY KEY (name);
ALTER TABLE ONLY sluice.start_mark
    ADD CONSTRAINT start_mark_pkey PRIMARY KEY (source, key);
ALTER TABLE ONLY sluice.start_request
    ADD CONSTRAINT start_request_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.start_trigger
    ADD CONSTRAINT start_trigger_name_key UNIQUE (name);
ALTER TABLE ONLY sluice.start_trigger
    ADD CONSTRAINT start_trigger_pkey PRIMARY KEY (id);
ALTER TABLE ONLY sluice.stray_trigger
    ADD CONSTRAINT stray_trigger_pkey PRIMARY KEY (root, id);
ALTER TABLE ONLY sluice.subscription
    ADD CONSTRAINT subscription_pkey PRIMARY KEY (root, id);
ALTER TABLE ONLY sluice.tally
    ADD CONSTRAINT tally_pkey PRIMARY KEY (definition, activity, awaits, traits, shard);
ALTER TABLE ONLY sluice.task
    ADD CONSTRAINT task_pkey PRIMARY KEY (root, id);
ALTER TABLE ONLY sluice.variable_hint
    ADD CONSTRAINT variable_hint_pkey PRIMARY KEY (root, instance, hint);
ALTER TABLE ONLY sluice.variable
    ADD CONSTRAINT variable_pkey PRIMARY KEY (root, scope, name);
CREATE INDEX audit_by_action ON sluice.audit USING btree (action, "time", id) WHERE (action IS NOT NULL);
CREATE INDEX audit_by_actor ON sluice.audit USING btree (actor, "time", id) WHERE (actor IS NOT NULL);
CREATE INDEX audit_by_time ON sluice.audit USING btree ("time");
CREATE INDEX audited_by_instance ON sluice.audited USING btree (instance, entry) WHERE (instance IS NOT NULL);
CREATE INDEX candidate_by_name ON sluice.candidate USING btree (is_group, name, root, task) WHERE (name IS NOT NULL);
CREATE INDEX definition_by_deployment ON sluice.definition USING btree (deployment);
CREATE INDEX definition_by_key ON sluice.definition USING btree (key, version);
CREATE INDEX execution_by_activity ON sluice.execution USING btree (activity, root, id, definition, awaits, instance) WHERE (activity IS NOT NULL);
CREATE INDEX execution_by_age ON sluice.execution USING btree (definition, activity, awaits, since, root, id, instance) WHERE ((definition > 0) AND (activity IS NOT NULL));
CREATE INDEX indexed_value_by_hash ON sluice.indexed_value USING btree (hash, root, instance) WHERE (hash IS NOT NULL);
CREATE INDEX instance_by_business_key ON sluice.instance USING btree (business_key) WHERE (business_key IS NOT NULL);
CREATE INDEX instance_by_trigger ON sluice.instance USING btree (start_trigger, id) WHERE ((start_trigger IS NOT NULL) AND (end_time IS NULL));
CREATE INDEX instance_called ON sluice.instance USING btree (root, parent) WHERE (parent IS NOT NULL);
CREATE INDEX instance_finished ON sluice.instance USING btree (definition, id) WHERE ((definition > 0) AND (end_time IS NOT NULL));
CREATE INDEX instance_running ON sluice.instance USING btree (id, definition) WHERE (end_time IS NULL);
CREATE INDEX instance_suspended ON sluice.instance USING btree (id, root, definition) WHERE (suspended > 0);
CREATE INDEX instance_unfinished ON sluice.instance USING btree (definition, id) WHERE ((definition > 0) AND (end_time IS NULL));
CREATE INDEX job_by_place ON sluice.job USING btree (definition, activity, state, (
CASE
    WHEN (error = ''::text) THEN 0
    ELSE 1
END), root, id) WHERE ((definition > 0) AND (state <> 2));
CREATE INDEX job_dead ON sluice.job USING btree (definition, activity, error) WHERE ((state = 3) AND ((octet_length(activity) + octet_length(error)) <= 2600));
CREATE INDEX job_dead_and_long ON sluice.job USING btree (definition) WHERE ((state = 3) AND ((octet_length(activity) + octet_length(error)) > 2600));
CREATE INDEX job_locked ON sluice.job USING btree (due) WHERE (worker IS NOT NULL);
CREATE INDEX job_queue ON sluice.job USING btree (state, lane, due);
CREATE INDEX message_by_due ON sluice.message USING btree (due);
CREATE INDEX message_by_key ON sluice.message USING btree (business_key, name, hint, place) WHERE (is_expired = 0);
CREATE INDEX message_by_place ON sluice.message USING btree (place);
CREATE INDEX request_by_expiry ON sluice.request USING btree (expires);
CREATE INDEX start_mark_by_age ON sluice.start_mark USING btree ("time") WHERE ("time" IS NOT NULL);
CREATE INDEX start_request_by_source ON sluice.start_request USING btree (source, "time", id) WHERE (source IS NOT NULL);
CREATE INDEX start_request_by_time ON sluice.start_request USING btree ("time");
CREATE INDEX start_request_set_aside ON sluice.start_request USING btree (source, "time", id) WHERE (outcome = 0);
CREATE INDEX subscription_by_name ON sluice.subscription USING btree (name, type, root, id) WHERE (name IS NOT NULL);
CREATE INDEX subscription_by_place ON sluice.subscription USING btree (definition, activity, root, id) WHERE (definition > 0);
CREATE INDEX subscription_with_mail ON sluice.subscription USING btree (mail_due) WHERE (mail_due IS NOT NULL);
CREATE INDEX task_by_assignee ON sluice.task USING btree (assignee, root, id) WHERE (assignee IS NOT NULL);
CREATE INDEX task_by_place ON sluice.task USING btree (definition, activity, root, id) WHERE (definition > 0);
CREATE INDEX variable_hint_by_hint ON sluice.variable_hint USING btree (hint, root) WHERE (hint IS NOT NULL);
