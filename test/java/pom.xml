<?xml version="1.0" encoding="UTF-8"?>
<!-- What the Java tests and the linter need beyond the jars of pig's own set-up. The script "install" fetches them. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>pigpipe</groupId>
  <artifactId>java-tests</artifactId>
  <version>1</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.apache.datafu</groupId><artifactId>datafu-pig</artifactId><version>1.6.1</version>
      <exclusions><exclusion><groupId>*</groupId><artifactId>*</artifactId></exclusion></exclusions>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-checkstyle-plugin</artifactId>
        <version>3.6.0</version>
        <dependencies>
          <dependency><groupId>com.puppycrawl.tools</groupId><artifactId>checkstyle</artifactId><version>10.21.4</version></dependency>
        </dependencies>
        <configuration>
          <configLocation>checkstyle.xml</configLocation>
          <sourceDirectories><sourceDirectory>../../lib/udf/jvm/java</sourceDirectory></sourceDirectories>
          <cacheFile/>
          <outputFile>${scratch}/checkstyle.xml</outputFile>
          <rulesFiles>${scratch}/rules.xml</rulesFiles>
        </configuration>
      </plugin>
    </plugins>
    <directory>${scratch}</directory>
  </build>
  <properties>
    <scratch>${java.io.tmpdir}/pigpipe-maven</scratch>
  </properties>
</project>
