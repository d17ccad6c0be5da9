package rlgateway.proxy.usage;

import io.vertx.core.buffer.Buffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the values of {@code settle.json} in one response body. Whatever the body holds, memory is fixed, time is
 * linear, and nothing is thrown.
 */
public final class UsageReader {
    private final PointerScanner json;
    private final @Nullable EventData events;

    /**
     * @param jsonPointers as in RFC 6901
     * @param eventStream the body is {@code text/event-stream}; otherwise it is JSON, or several JSON texts in a row
     */
    public UsageReader(List<String> jsonPointers, boolean eventStream) {
        this.json = new PointerScanner(jsonPointers);
        this.events = eventStream ? new EventData(json) : null;
    }

    public void read(Buffer chunk) {
        byte[] bytes = chunk.getBytes();
        if (events == null) {
            json.scan(bytes, 0, bytes.length);
        } else {
            events.read(bytes);
        }
    }

    /** The last value that each pointer has had so far, rounded up. Anything but a number from 0 up is no value. */
    public Map<String, Long> values() {
        return json.values();
    }
}
