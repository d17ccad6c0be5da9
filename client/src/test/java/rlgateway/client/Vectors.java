package rlgateway.client;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import rlgateway.client.key.Dialect;
import rlgateway.client.key.Entropy;

/** Reads the known-answer files. */
public final class Vectors {
    private Vectors() {}

    public static Stream<DynamicTest> published(String section, Consumer<JsonObject> check) {
        return tests("published", section, check);
    }

    public static Stream<DynamicTest> captured(Consumer<JsonObject> check) {
        return tests("captured", "captures", check);
    }

    private static Stream<DynamicTest> tests(String file, String section, Consumer<JsonObject> check) {
        try (InputStream in = Vectors.class.getResourceAsStream("/vectors/vectors-" + file + ".json")) {
            List<JsonObject> all = list(new JsonObject(new String(in.readAllBytes(), StandardCharsets.UTF_8)), section);
            if (all.isEmpty()) {
                throw new IllegalArgumentException("no vectors under " + section);
            }
            return IntStream.range(0, all.size())
                    .mapToObj(i -> DynamicTest.dynamicTest(
                            section + " " + i + " " + all.get(i).getString("dialect"), () -> check.accept(all.get(i))));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<JsonObject> list(JsonObject parent, String name) {
        return parent.getJsonArray(name, new JsonArray()).stream()
                .map(JsonObject.class::cast)
                .toList();
    }

    public static Dialect dialect(JsonObject vector) {
        return Arrays.stream(Dialect.values())
                .filter(dialect -> dialect.toString().equals(vector.getString("dialect")))
                .findAny()
                .orElseThrow();
    }

    public static byte[] bytes(JsonObject vector, String field) {
        return HexFormat.of().parseHex(vector.getString(field, ""));
    }

    public static byte[] name(JsonObject vector) {
        return vector.containsKey("name_hex")
                ? bytes(vector, "name_hex")
                : vector.getString("name").getBytes(StandardCharsets.UTF_8);
    }

    /** Hands out exactly these bytes. */
    public static Entropy scripted(String hex) {
        ByteBuffer script = ByteBuffer.wrap(HexFormat.of().parseHex(hex));
        return script::get;
    }
}
