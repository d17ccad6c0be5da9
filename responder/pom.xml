<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>rlgateway</groupId>
    <artifactId>rl-gateway-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rl-responder</artifactId>
  <description>Stand-in Ratelimitly server and DNS fixture, for tests and staging drills.</description>

  <dependencies>
    <dependency>
      <groupId>rlgateway</groupId>
      <artifactId>rl-client</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-x86_64</classifier>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
