package rlgateway.proxy.usage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.json.DecodeException;
import io.vertx.core.json.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Follows the structure of streamed JSON just far enough to find the numbers at some pointers. It does not validate.
 *
 * <p>Jackson's non-blocking parser would hold each string whole and a context for each level. A reply can carry
 * megabytes in one string, and a client that could make the reader give up would be charged only its reservation.
 */
final class PointerScanner {
    /** A quoted number counts too, since Protocol Buffers writes 64-bit integers so. */
    private static final Pattern AMOUNT = Pattern.compile("[0-9]+(\\.[0-9]+)?([eE][-+]?[0-9]+)?");
    /** Exact in a double, and far from overflowing a counter. */
    private static final double MAX_AMOUNT = 1e15;

    private static final int MAX_NUMBER_LENGTH = 40;
    private static final int LONGEST_ESCAPE = 6;
    private static final long IN_OBJECT = -1;

    private enum State {
        BETWEEN,
        STRING,
        ESCAPE,
        LITERAL,
        NOT_JSON
    }

    private final Trail[] trails;
    /** For each depth that a pointer reaches: the array index, or {@link #IN_OBJECT}. Deeper levels are only counted. */
    private final long[] places;

    private final byte[] text;
    private State state = State.BETWEEN;
    private long depth;
    private boolean nameIsNext;
    private boolean keepingText;
    private int textLength;

    PointerScanner(List<String> pointers) {
        this.trails = pointers.stream().map(Trail::new).toArray(Trail[]::new);
        int deepest = 0;
        int longest = 0;
        for (Trail trail : trails) {
            deepest = Math.max(deepest, trail.length());
            longest = Math.max(longest, trail.pointer().length());
        }
        this.places = new long[deepest + 1];
        this.text = new byte[MAX_NUMBER_LENGTH + LONGEST_ESCAPE * longest];
    }

    Map<String, Long> values() {
        Map<String, Long> values = new HashMap<>();
        for (Trail trail : trails) {
            Long value = trail.value();
            if (value != null) {
                values.put(trail.pointer(), value);
            }
        }
        return values;
    }

    /** Forgets the document under way, but not the values found. */
    void startOver() {
        state = State.BETWEEN;
        depth = 1;
        close();
    }

    void scan(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to) {
            at = switch (state) {
                case BETWEEN -> between(bytes[at]) ? at + 1 : at;
                case STRING -> inString(bytes, at, to);
                case ESCAPE -> {
                    keep(bytes, at, at + 1);
                    state = State.STRING;
                    yield at + 1;
                }
                case LITERAL -> inLiteral(bytes, at, to);
                case NOT_JSON -> to;
            };
        }
    }

    /** Takes one byte outside any string or literal, unless it starts a literal. */
    private boolean between(byte next) {
        if (next == '{' || next == '[') {
            open(next == '[');
        } else if (depth == 0) {
            // Prose that merely quotes some JSON, perhaps a client's, must not set the charge.
            state = isSpace(next) || isOfByteOrderMark(next) ? State.BETWEEN : State.NOT_JSON;
        } else if (next == '}' || next == ']') {
            close();
        } else if (next == ',') {
            nextMember();
        } else if (next == '"') {
            startText(State.STRING);
        } else if (!endsLiteral(next)) {
            startText(State.LITERAL);
            return false;
        }
        return true;
    }

    private void open(boolean array) {
        depth++;
        nameIsNext = false;
        if (isFollowed()) {
            places[(int) depth] = array ? 0 : IN_OBJECT;
            enterPlace();
        }
    }

    private void nextMember() {
        if (isFollowed()) {
            if (places[(int) depth] != IN_OBJECT) {
                places[(int) depth]++;
            }
            enterPlace();
        }
    }

    private void enterPlace() {
        long place = places[(int) depth];
        nameIsNext = place == IN_OBJECT;
        if (!nameIsNext) {
            for (Trail trail : trails) {
                trail.atElement((int) depth, place);
            }
        }
    }

    private void close() {
        depth--;
        nameIsNext = false;
        if (isFollowed()) {
            for (Trail trail : trails) {
                trail.backAt((int) depth);
            }
        }
    }

    private boolean isFollowed() {
        return depth < places.length;
    }

    private void startText(State kind) {
        state = kind;
        textLength = 0;
        keepingText = false;
        if (isFollowed()) {
            for (Trail trail : trails) {
                keepingText |= nameIsNext ? trail.passesThrough((int) depth) : trail.endsAt((int) depth);
            }
        }
    }

    private int inString(byte[] bytes, int from, int to) {
        for (int at = from; at < to; at++) {
            if (bytes[at] == '"') {
                keep(bytes, from, at);
                endText();
                return at + 1;
            }
            if (bytes[at] == '\\') {
                keep(bytes, from, at + 1);
                state = State.ESCAPE;
                return at + 1;
            }
        }
        keep(bytes, from, to);
        return to;
    }

    private int inLiteral(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && !endsLiteral(bytes[at])) {
            at++;
        }
        keep(bytes, from, at);
        if (at < to) {
            endText();
        }
        return at;
    }

    private void keep(byte[] bytes, int from, int to) {
        keepingText &= to - from <= text.length - textLength;
        if (keepingText) {
            System.arraycopy(bytes, from, text, textLength, to - from);
            textLength += to - from;
        }
    }

    private void endText() {
        state = State.BETWEEN;
        String kept = keepingText ? new String(text, 0, textLength, UTF_8) : null;
        if (nameIsNext) {
            nameIsNext = false;
            String name = kept == null ? null : unescape(kept);
            for (Trail trail : trails) {
                trail.atMember((int) depth, name);
            }
        } else if (kept != null && AMOUNT.matcher(kept).matches()) {
            found(Math.ceil(Double.parseDouble(kept)));
        }
    }

    private void found(double amount) {
        for (Trail trail : trails) {
            if (trail.endsAt((int) depth) && amount <= MAX_AMOUNT) {
                trail.found((long) amount);
            }
        }
    }

    private static @Nullable String unescape(String name) {
        try {
            return name.indexOf('\\') < 0 ? name : (String) Json.decodeValue('"' + name + '"');
        } catch (DecodeException brokenEscape) {
            return null;
        }
    }

    private static boolean endsLiteral(byte next) {
        return next == ',' || next == '}' || next == ']' || next == ':' || isSpace(next);
    }

    /** Control characters count, for the record separator of JSON text sequences. */
    private static boolean isSpace(byte next) {
        return next >= 0 && next <= ' ';
    }

    private static boolean isOfByteOrderMark(byte next) {
        return next == (byte) 0xEF || next == (byte) 0xBB || next == (byte) 0xBF;
    }
}
