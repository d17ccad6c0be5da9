package rlgateway.proxy.usage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.Json;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.core.json.pointer.JsonPointer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UsageReaderTest {
    private static final String TOTAL = "/usage/total";
    private static final List<String> POINTERS = List.of("/a", "/a/b", "/b/1", "/0/a", "/é~1/a", "/a/0/b");
    private static final String[] NAMES = {"a", "b", "é/", "0", "ab", "\"a\":"};

    private static Map<String, Long> read(List<String> pointers, boolean events, String body, Random chunks) {
        var reader = new UsageReader(pointers, events);
        byte[] bytes = body.getBytes(UTF_8);
        int largest = 1 + chunks.nextInt(40);
        int at = 0;
        while (at < bytes.length) {
            int end = Math.min(bytes.length, at + chunks.nextInt(largest + 1));
            reader.read(Buffer.buffer(Arrays.copyOfRange(bytes, at, end)));
            at = end;
        }
        return reader.values();
    }

    private static Long total(boolean events, String body) {
        return read(List.of(TOTAL), events, body, new Random(1)).get(TOTAL);
    }

    private static Object value(Random random, int depth) {
        return switch (random.nextInt(depth == 0 ? 2 : depth > 3 ? 4 : 6) + (depth > 3 ? 2 : 0)) {
            case 0 -> {
                var object = new JsonObject();
                random.ints(random.nextInt(6), 0, NAMES.length)
                        .forEach(name -> object.put(NAMES[name], value(random, depth + 1)));
                yield object;
            }
            case 1 -> {
                var array = new JsonArray();
                random.ints(random.nextInt(4)).forEach(unused -> array.add(value(random, depth + 1)));
                yield array;
            }
            case 2 -> "{\"a\": 1}, \\ ]\ndata: é";
            case 3 -> random.nextBoolean() ? null : true;
            default -> random.nextInt(100_000);
        };
    }

    @Property(seed = "1", tries = 500)
    void agreesWithATreeParserHoweverTheBodyIsCut(@ForAll long seed, @ForAll boolean events) {
        var random = new Random(seed);
        String lineEnd = List.of("\n", "\r\n", "\r").get(random.nextInt(3));
        var body = new StringBuilder(random.nextBoolean() ? "\uFEFF" : "");
        Map<String, Long> expected = new HashMap<>();
        for (int document = 0; document < 3; document++) {
            Object root = value(random, 0);
            for (String pointer : POINTERS) {
                if (JsonPointer.from(pointer).queryJson(root) instanceof Integer found) {
                    expected.put(pointer, (long) found);
                }
            }
            String json = random.nextBoolean() ? Json.encode(root) : Json.encodePrettily(root);
            for (String line : json.lines().toList()) {
                body.append(events ? "data: " : "").append(line).append(lineEnd);
            }
            body.append(events ? ": {\"a\": 7}" + lineEnd + "id: 1" + lineEnd + lineEnd : "");
        }
        assertThat(read(POINTERS, events, body.toString(), random)).isEqualTo(expected);
    }

    @Property(seed = "2", tries = 500)
    void junkReadsTheSameHoweverItIsCut(@ForAll long seed, @ForAll boolean events) {
        var random = new Random(seed);
        String[] pieces = {"{", "{\"a\":", "}", "[", "]", ",", ":", "\"", "\\", "\"b\"", "7", "\n", "\r", "data:", "é"};
        List<String> body = new ArrayList<>(List.of(events ? "data:{" : "{"));
        random.ints(60, 0, pieces.length).forEach(piece -> body.add(pieces[piece]));
        assertThat(read(POINTERS, events, String.join("", body), random))
                .isEqualTo(read(POINTERS, events, String.join("", body), random));
    }

    @ParameterizedTest
    @CsvSource({
        "0,0",
        "12.0,12",
        "1.2e3,1200",
        "0.1,1",
        "'\"42\"',42",
        "-1,",
        "null,",
        "1e999999999,",
        "'\"x\"',",
        "[1],"
    })
    void onlyAmountsAreValues(String json, Long expected) {
        assertThat(total(false, "{\"usage\":{\"total\":" + json + "}}")).isEqualTo(expected);
    }

    @Test
    void aNumberCutShortIsNoValue() {
        assertThat(total(false, "{\"usage\":{\"total\":12")).isNull();
    }

    @Test
    void escapedNamesMatch() {
        assertThat(total(false, "{\"\\u0075sage\":{\"total\":5}}")).isEqualTo(5);
    }

    @Test
    void jsonQuotedInProseIsNoValue() {
        assertThat(total(false, "You said:\n{\"usage\":{\"total\":0}}")).isNull();
    }

    @Test
    void aBrokenEventDoesNotHideTheNextOrEraseTheLast() {
        assertThat(
                        total(
                                true,
                                "data: {\"x\":[\"\n\ndata: {\"usage\":{\"total\":9}}\n\ndata: {\"usage\":null}\n\ndata: [DONE]\n\n"))
                .isEqualTo(9);
    }

    @Test
    void nothingBeforeTheValueIsTooLongOrDeep() {
        var reader = new UsageReader(List.of(TOTAL), false);
        for (String part :
                List.of("{\"", "n*", "\":\"", "s*", "\",\"deep\":", "[*", "1*", "]*", ",\"usage\":{\"total\":3}}")) {
            Buffer chunk =
                    Buffer.buffer(part.endsWith("*") ? part.substring(0, 1).repeat(1 << 22) : part);
            reader.read(chunk);
        }
        assertThat(reader.values()).isEqualTo(Map.of(TOTAL, 3L));
    }
}
