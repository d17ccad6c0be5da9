package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Lua script, joined from its parts, and the codes of its instructions. */
final class Script {
    static final byte[] TEXT = Stream.of("input", "windows", "slots", "trackers", "main")
            .map(Script::part)
            .collect(Collectors.joining("\n"))
            .getBytes(UTF_8);
    static final byte[] SHA =
            HexFormat.of().formatHex(digest("SHA-1").digest(TEXT)).getBytes(US_ASCII);

    private Script() {}

    /** Reads the script from the jar now, so that no worker has to. */
    static void load() {}

    /** The codes are places in the table in main.lua. */
    enum Instruction {
        TOKENS(1),
        SLOT(2),
        GUARD(3),
        LOOK(4),
        CHARGE(5),
        REFUND(6),
        FORGET(7),
        RENEW(8),
        RELEASE(9),
        REPORT(10),
        OVERDUE(11),
        RETURN_PROBE(12);

        private final int code;

        Instruction(int code) {
            this.code = code;
        }

        int code() {
            return code;
        }
    }

    static MessageDigest digest(String algorithm) {
        try {
            return MessageDigest.getInstance(algorithm);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has " + algorithm, e);
        }
    }

    private static String part(String name) {
        try (InputStream in = Objects.requireNonNull(Script.class.getResourceAsStream(name + ".lua"), name)) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
