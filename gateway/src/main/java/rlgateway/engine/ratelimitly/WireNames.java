package rlgateway.engine.ratelimitly;

import java.nio.ByteBuffer;
import java.util.List;
import rlgateway.engine.Counter;
import rlgateway.rules.Octets;

/** The names under which counters live in the service. Changing one starts its count afresh for every deployment. */
final class WireNames {
    private WireNames() {}

    /** Plain text wherever that is unambiguous, so that an application can name the same bucket. */
    static byte[] of(Counter counter) {
        String wireName = counter.wireName();
        List<String> values = counter.key().values();
        if (!counter.shadow() && wireName != null) {
            return Octets.bytes(wireName);
        }
        if (!counter.shadow()
                && !counter.key().byAddress()
                && values.size() == 1
                && counter.bucket().indexOf(':') < 0) {
            return Octets.bytes(counter.bucket() + ':' + values.get(0));
        }
        // No bucket's name starts with a NUL, so no value can make a plain name imitate one of these.
        byte[] encoded = counter.encoded();
        return ByteBuffer.allocate(1 + encoded.length)
                .put((byte) 0)
                .put(encoded)
                .array();
    }
}
