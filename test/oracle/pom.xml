<?xml version="1.0" encoding="UTF-8"?>
<!-- The jars that Apache Pig needs in local mode. The script "install" beside this file fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>pigpipe</groupId>
  <artifactId>oracle</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <!-- Pig's own list pulls in HBase, Hive, Spark and Tez, so the few that local mode uses are named below. -->
    <dependency>
      <groupId>org.apache.pig</groupId><artifactId>pig</artifactId><version>0.18.0</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.pig</groupId><artifactId>piggybank</artifactId><version>0.17.0</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
    <dependency><groupId>org.apache.hadoop</groupId><artifactId>hadoop-client</artifactId><version>3.3.4</version></dependency>
    <dependency><groupId>org.antlr</groupId><artifactId>antlr-runtime</artifactId><version>3.4</version></dependency>
    <dependency><groupId>org.antlr</groupId><artifactId>ST4</artifactId><version>4.0.4</version></dependency>
    <dependency><groupId>jline</groupId><artifactId>jline</artifactId><version>2.11</version></dependency>
    <dependency><groupId>joda-time</groupId><artifactId>joda-time</artifactId><version>2.9.3</version></dependency>
    <dependency><groupId>dk.brics.automaton</groupId><artifactId>automaton</artifactId><version>1.11-8</version></dependency>
    <dependency><groupId>commons-lang</groupId><artifactId>commons-lang</artifactId><version>2.6</version></dependency>
    <dependency><groupId>org.apache.commons</groupId><artifactId>commons-collections4</artifactId><version>4.4</version></dependency>
    <dependency><groupId>org.codehaus.jackson</groupId><artifactId>jackson-mapper-asl</artifactId><version>1.9.13</version></dependency>
    <dependency><groupId>com.googlecode.json-simple</groupId><artifactId>json-simple</artifactId><version>1.1</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-reload4j</artifactId><version>1.7.36</version></dependency>
    <dependency><groupId>org.roaringbitmap</groupId><artifactId>RoaringBitmap</artifactId><version>0.7.45</version></dependency>
  </dependencies>
</project>
