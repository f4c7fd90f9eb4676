<!-- DolphinScheduler's jars. Profile v2 is 2.0.5 with the master and worker of 2.0.3, and v3 is 3.1.1. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>ch2hive</groupId><artifactId>dolphinscheduler</artifactId><version>1</version><packaging>pom</packaging>
  <properties>
    <g>org.apache.dolphinscheduler</g>
  </properties>
  <!-- The project's own managed versions: without them Maven picks libraries that it was never built with. -->
  <dependencyManagement><dependencies>
    <dependency><groupId>${g}</groupId><artifactId>${bom}</artifactId><version>${ds}</version><type>pom</type><scope>import</scope></dependency>
  </dependencies></dependencyManagement>
  <profiles>
    <profile>
      <id>v2</id><activation><activeByDefault>true</activeByDefault></activation>
      <properties><ds>2.0.5</ds><bom>dolphinscheduler</bom></properties>
      <dependencies>
        <dependency><groupId>${g}</groupId><artifactId>dolphinscheduler-api</artifactId><version>${ds}</version></dependency>
        <dependency><groupId>${g}</groupId><artifactId>dolphinscheduler-task-shell</artifactId><version>${ds}</version></dependency>
        <dependency><groupId>${g}</groupId><artifactId>dolphinscheduler-spi</artifactId><version>${ds}</version></dependency>
        <dependency><groupId>${g}</groupId><artifactId>dolphinscheduler-server</artifactId><version>2.0.3</version>
          <exclusions><exclusion><groupId>org.apache.dolphinscheduler</groupId><artifactId>*</artifactId></exclusion></exclusions></dependency>
        <dependency><groupId>com.h2database</groupId><artifactId>h2</artifactId><version>1.4.200</version></dependency>
        <dependency><groupId>org.apache.curator</groupId><artifactId>curator-test</artifactId><version>2.12.0</version><scope>compile</scope></dependency>
      </dependencies>
    </profile>
    <profile>
      <id>v3</id>
      <properties><ds>3.1.1</ds><bom>dolphinscheduler-bom</bom></properties>
      <dependencies>
        <dependency><groupId>${g}</groupId><artifactId>dolphinscheduler-standalone-server</artifactId><version>${ds}</version></dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
