-- How long each team's hosts take over the requests that succeed.
-- Both files start with a line of names, which the filter and the join drop.
requests = LOAD 'requests.tsv' AS (host:chararray, verb:chararray, code:chararray, ms:int);
hosts = LOAD 'hosts.tsv' AS (host:chararray, team:chararray);
good = FILTER requests BY code == '200';
owned = JOIN good BY host, hosts BY host;
teams = GROUP owned BY team;
report = FOREACH teams GENERATE group AS team, COUNT(owned) AS requests, AVG(owned.ms) AS mean_ms;
slowest = ORDER report BY mean_ms DESC;
DUMP slowest;
