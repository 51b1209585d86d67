-- Run once with psql, as a superuser. The gateway's own role is none, or row-level security would not bind it.
\getenv password GATEWAY_PASSWORD
CREATE ROLE memvouch LOGIN PASSWORD :'password';
CREATE DATABASE memvouch OWNER memvouch;
\connect memvouch
CREATE EXTENSION IF NOT EXISTS vector;
