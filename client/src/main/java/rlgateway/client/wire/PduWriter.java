package rlgateway.client.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.List;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;
import rlgateway.client.wire.Pdu.TrackerBlock;

/** Sizes and writes one PDU. All three kinds have one shape, with different parts left empty. */
final class PduWriter {
    private static final byte[] NO_LABEL = {};

    private final Layout layout;
    private final int type;
    private long dedupTtlMillis;
    private List<GuardBlock> guards = List.of();
    private List<ReportBlock> reports = List.of();
    private List<ResourceBlock> resources = List.of();
    private byte[] label = NO_LABEL;

    PduWriter(Layout layout, Pdu pdu) {
        this.layout = layout;
        if (pdu instanceof Pdu.RateRequest request) {
            type = layout.requestType;
            dedupTtlMillis = request.dedupTtlMillis();
            guards = request.guards();
            resources = request.resources();
            label = request.label().getBytes(StandardCharsets.UTF_8);
        } else if (pdu instanceof Pdu.RateResponse response) {
            type = layout.responseType;
            guards = response.guards();
            resources = response.resources();
        } else {
            type = Layout.REPORT_TYPE;
            reports = ((Pdu.LatencyReport) pdu).reports();
        }
    }

    long size() {
        return layout.pduSize(resources.size(), guards.size(), label.length)
                + (long) reports.size() * layout.reportSize;
    }

    /** The buffer must be zeroed: padding is not written. */
    void write(ByteBuffer out) {
        out.putShort((short) type).putShort((short) size()).putInt((int) dedupTtlMillis);
        out.putShort((short) (guards.size() + reports.size())).putShort((short) resources.size());
        for (GuardBlock guard : guards) {
            write(guard.tracker(), out).putInt((int) guard.thresholdMillis()).putInt((int) guard.latencyMillis());
        }
        for (ReportBlock report : reports) {
            write(report.tracker(), out).putInt((int) report.observedMillis());
        }
        for (ResourceBlock resource : resources) {
            resource.id().write(out).putInt((int) (resource.windowMillis() / layout.dialect.windowUnitMillis()));
            out.putInt((int) resource.rate())
                    .putShort((short) resource.tokens())
                    .putShort((short) 0);
        }
        if (label.length > 0) {
            out.putShort((short) Layout.LABEL_TYPE).putShort((short) Layout.labelSize(label.length));
            out.putShort((short) label.length).put(label);
        }
    }

    private ByteBuffer write(TrackerBlock tracker, ByteBuffer out) {
        tracker.id().write(out).putInt((int) tracker.ttlMillis()).putInt((int) tracker.maxSamples());
        if (layout.dialect.hasBufferSize()) {
            out.putInt((int) tracker.bufferSize());
        }
        return out.putInt((int) tracker.minSamples());
    }
}
