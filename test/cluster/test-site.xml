<?xml version="1.0" encoding="UTF-8"?>
<configuration>
  <!-- Loopback only. -->
  <property><name>yarn.resourcemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.resourcemanager.bind-host</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.hostname</name><value>127.0.0.1</value></property>
  <property><name>yarn.nodemanager.bind-host</name><value>127.0.0.1</value></property>
  <property><name>mapreduce.jobhistory.bind-host</name><value>127.0.0.1</value></property>
  <property><name>mapreduce.jobhistory.admin.address</name><value>127.0.0.1:0</value></property>
  <!-- Short waits. -->
  <property><name>mapreduce.client.completion.pollinterval</name><value>20</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>20</value></property>
  <property><name>yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms</name><value>100</value></property>
  <property><name>yarn.resourcemanager.nodemanagers.heartbeat-interval-ms</name><value>100</value></property>
  <property><name>mapreduce.client.submit.file.replication</name><value>1</value></property>
  <property><name>dfs.replication</name><value>1</value></property>
  <!-- Memory is at Hadoop's defaults, and a container that outgrows its own is killed. -->
  <property><name>mapreduce.minicluster.control-resource-monitoring</name><value>true</value></property>
  <property><name>yarn.minicluster.control-resource-monitoring</name><value>true</value></property>
  <property><name>yarn.nodemanager.resource.memory.enforced</name><value>false</value></property> <!-- or it is left to cgroups -->
  <property><name>yarn.nodemanager.vmem-check-enabled</name><value>false</value></property>
  <property><name>yarn.nodemanager.resource-monitor.interval-ms</name><value>500</value></property>
  <!-- Two attempts at a task, and no others. -->
  <property><name>mapreduce.map.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.reduce.maxattempts</name><value>2</value></property>
  <property><name>mapreduce.map.speculative</name><value>false</value></property>
  <property><name>mapreduce.reduce.speculative</name><value>false</value></property>
  <!-- A full disk is not what is being tested. -->
  <property><name>yarn.nodemanager.disk-health-checker.enable</name><value>false</value></property>
</configuration>
