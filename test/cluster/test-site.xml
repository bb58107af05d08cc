<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Loopback only. -->
  <property><name>yarn.resourcemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.resourcemanager.bind-host</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.bind-host</name><value>127.0.0.1</value></property>
  <property><name>mapreduce.jobhistory.bind-host</name><value>127.0.0.1</value></property>
  <property><name>mapreduce.jobhistory.admin.address</name><value>127.0.0.1:0</value></property>
  <!-- Short waits and small, quick JVMs. -->
  <property><name>mapreduce.client.completion.pollinterval</name><value>20</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>20</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>8</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>
  <property><name>dfs.replication</name><value>1</value></property>
  <property><name>mapreduce.map.java.opts</name><value>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx300m</value></property>
  <property><name>mapreduce.reduce.java.opts</name><value>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx300m</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xmx300m --add-opens java.base/java.lang=ALL-UNNAMED</value></property>
  <!-- Two attempts at a task, and no others. -->
  <property><name>mapreduce.map.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.reduce.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
  <!-- A full disk is not what is being tested. -->
  <property><name>yarn.nodemanager.disk-health-checker.enable</name><value>false</value></property>
</configuration>
