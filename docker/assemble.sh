#!/bin/sh
# assemble.sh ARCHIVE FOLDER: unpacks the gateway and gives it a Java runtime, FOLDER/jre, of only the modules it uses.
set -eu
archive=$1
folder=$2

modules=java.base,java.logging,java.naming,java.net.http,jdk.crypto.ec,jdk.management,jdk.naming.dns,jdk.net,jdk.unsupported

mkdir -p "$folder"
tar -xzf "$archive" -C "$folder" --strip-components=1 --no-same-owner
"${JAVA_HOME:+$JAVA_HOME/bin/}jlink" --add-modules "$modules" --no-header-files --no-man-pages --output "$folder/jre"
# The gateway's own class-data archive builds on the runtime's, which jlink leaves out.
"$folder/jre/bin/java" -Xshare:dump >/dev/null
