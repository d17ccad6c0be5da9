package rlgateway.client.wire;

import java.util.List;

/** What a datagram says. Unsigned 32-bit fields are held in longs. */
public sealed interface Pdu {
    /** An empty label is left out. */
    record RateRequest(long dedupTtlMillis, List<GuardBlock> guards, List<ResourceBlock> resources, String label)
            implements Pdu {}

    record RateResponse(List<GuardBlock> guards, List<ResourceBlock> resources) implements Pdu {}

    record LatencyReport(List<ReportBlock> reports) implements Pdu {}

    /** @param bufferSize on the wire in the classic dialect only, and read as 0 in the others */
    record TrackerBlock(Id id, long ttlMillis, long maxSamples, long bufferSize, long minSamples) {}

    /** @param latencyMillis 0 in a request */
    record GuardBlock(TrackerBlock tracker, long thresholdMillis, long latencyMillis) {}

    record ReportBlock(TrackerBlock tracker, long observedMillis) {}

    /**
     * @param rate the limit in a request, the actual rate in a response
     * @param tokens those wanted in a request, those lacking in a response
     */
    record ResourceBlock(Id id, long windowMillis, long rate, int tokens) {}
}
