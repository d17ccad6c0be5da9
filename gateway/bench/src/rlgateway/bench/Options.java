package rlgateway.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** The command line. */
final class Options {
    static final String USAGE = """
            usage: gateway/bench/run [OPTION]... [core | wide | all | ROW]...

            Prints CPU time per request beside other proxies. With no rows named, runs "core".

              --list           name the rows
              --jdk DIR        run the gateway on this JDK
              --rounds N       interleaved rounds (5)
              --seconds N      length of each measurement (3)
              --warm N         most seconds spent warming one kind of work (40)
              --no-build       use the jar that is there

            Needs Linux, two CPUs, and Debian's nginx, libnginx-mod-http-lua, lua-nginx-redis, haproxy, redis-server,
            wrk, nghttp2-client and openssl. The row redis-traefik needs Traefik 3, which conda-forge has; set TRAEFIK
            to the program if it is not on the PATH. JAVA_OPTS reaches the gateway.
            The exit status is 1 if a row could not be measured. A missed target does not change it.
            """;

    final List<String> rows = new ArrayList<>();
    Path jdk = Path.of(System.getProperty("java.home"));
    int rounds = 5;
    int seconds = 3;
    int warmSeconds = 40;
    boolean list;
    boolean help;

    Options(String[] args) {
        Iterator<String> words = List.of(args).iterator();
        while (words.hasNext()) {
            String word = words.next();
            switch (word) {
                case "--jdk" -> jdk = Path.of(value(word, words)).toAbsolutePath();
                case "--rounds" -> rounds = count(word, words);
                case "--seconds" -> seconds = count(word, words);
                case "--warm" -> warmSeconds = count(word, words);
                case "--list" -> list = true;
                case "--help" -> help = true;
                case "--no-build" -> {}
                default -> rows.add(word);
            }
        }
        if (!Files.isExecutable(jdk.resolve("bin/java"))) {
            throw new IllegalArgumentException("--jdk is " + jdk + ", which has no bin/java");
        }
        if (rows.isEmpty()) {
            rows.add("core");
        }
    }

    private static String value(String option, Iterator<String> words) {
        if (!words.hasNext()) {
            throw new IllegalArgumentException(option + " needs a value");
        }
        return words.next();
    }

    private static int count(String option, Iterator<String> words) {
        String value = value(option, words);
        if (!value.matches("[1-9][0-9]{0,5}")) {
            throw new IllegalArgumentException(option + " needs a whole number from 1 up, not " + value);
        }
        return Integer.parseInt(value);
    }
}
