package rlgateway.engine.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The Lua script, joined from its parts. Lua makes a script's functions anew on each run, which costs as much as
 * several claims, so a call runs the variant that has only the parts that it uses.
 */
final class Script {
    /** A part's place is its bit in a variant's number. */
    private static final List<String> OPTIONAL_PARTS = List.of("corrections", "slots", "trackers");

    private static final List<Script> VARIANTS =
            IntStream.range(0, 1 << OPTIONAL_PARTS.size()).mapToObj(Script::new).toList();

    final byte[] text;
    final byte[] sha;

    /** The codes are those of the table {@code instructions} in the script. */
    enum Instruction {
        TOKENS(1, 0),
        LOOK(2, 0),
        CHARGE(3, 1),
        REFUND(4, 1),
        FORGET(5, 1),
        SLOT(6, 2),
        RENEW(7, 2),
        RELEASE(8, 2),
        GUARD(9, 4),
        RETURN_PROBE(10, 4),
        REPORT(11, 4),
        OVERDUE(12, 4);

        final int code;
        final int partBit;

        Instruction(int code, int partBit) {
            this.code = code;
            this.partBit = partBit;
        }
    }

    private Script(int variant) {
        Stream<String> optional = IntStream.range(0, OPTIONAL_PARTS.size())
                .filter(bit -> (variant >> bit & 1) == 1)
                .mapToObj(OPTIONAL_PARTS::get);
        text = Stream.concat(Stream.concat(Stream.of("input", "windows"), optional), Stream.of("main"))
                .map(Script::part)
                .collect(Collectors.joining("\n"))
                .getBytes(UTF_8);
        sha = HexFormat.of().formatHex(digest("SHA-1").digest(text)).getBytes(US_ASCII);
    }

    /** The first call reads the jar. */
    static Script variant(int partBits) {
        return VARIANTS.get(partBits);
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
