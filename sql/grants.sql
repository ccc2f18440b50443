-- Lets a role read poolmeter's views and call its functions. It gets no table, and so no token.
-- Run it as the owner of the database:
--
--   psql -v role=grafana -f grants.sql DATABASE_URL

\set ON_ERROR_STOP on

GRANT USAGE ON SCHEMA report TO :"role";
GRANT SELECT ON ALL TABLES IN SCHEMA report TO :"role";
-- Views that an upgrade adds or replaces.
ALTER DEFAULT PRIVILEGES IN SCHEMA report GRANT SELECT ON TABLES TO :"role";
