package rlgateway.app.admin;

import io.netty.handler.codec.http.QueryStringDecoder;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A command's arguments: from the query, and from a body that is a form or a JSON object. */
final class Arguments {
    private final Map<String, List<String>> values = new HashMap<>();

    /** Goes by the body itself, since {@code curl -d} calls JSON a form. */
    Arguments(@Nullable String query, String body, String... known) {
        try {
            addForm(query == null ? "" : query);
            if (body.strip().startsWith("{")) {
                new JsonObject(body).forEach(member -> addJson(member.getKey(), member.getValue()));
            } else {
                addForm(body.strip());
            }
        } catch (DecodeException | IllegalArgumentException malformed) {
            throw new AdminException(400, "The arguments are neither a URL-encoded form nor a JSON object.");
        }
        if (!List.of(known).containsAll(values.keySet())) {
            throw new AdminException(400, "The only arguments are " + List.of(known) + ".");
        }
    }

    private void addForm(String form) {
        QueryStringDecoder.builder()
                .hasPath(false)
                .semicolonIsNormalChar(true)
                .build(form)
                .parameters()
                .forEach((name, given) -> listOf(name).addAll(given));
    }

    private void addJson(String name, @Nullable Object value) {
        for (Object one : value instanceof JsonArray array ? array : JsonArray.of(value)) {
            listOf(name).add(String.valueOf(one));
        }
    }

    private List<String> listOf(String name) {
        return values.computeIfAbsent(name, unused -> new ArrayList<>());
    }

    List<String> all(String name) {
        return values.getOrDefault(name, List.of());
    }

    String one(String name, String whenAbsent) {
        List<String> given = all(name);
        if (given.size() > 1) {
            throw new AdminException(400, name + " is given more than once.");
        }
        return given.isEmpty() ? whenAbsent : given.get(0);
    }
}
