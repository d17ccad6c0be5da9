package rlgateway.app.offline.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import rlgateway.rules.Octets;

/** Reads a line that is one JSON object, whose keys are the names of log fields and variables. */
final class JsonLine {
    private static final JsonFactory JSON = new JsonFactory();

    private JsonLine() {}

    static void read(String line, LineFields fields) {
        try (JsonParser parser = JSON.createParser(line.getBytes(ISO_8859_1))) {
            parser.nextToken();
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                JsonToken value = parser.nextToken();
                if (value == JsonToken.VALUE_NULL || value.isStructStart()) {
                    parser.skipChildren();
                    fields.put(name, "");
                } else {
                    fields.put(name, Octets.fromText(parser.getText()));
                }
            }
        } catch (IOException notJson) {
            fields.clear();
        }
    }
}
