package rlgateway.client.wire;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import rlgateway.client.wire.Pdu.GuardBlock;
import rlgateway.client.wire.Pdu.ReportBlock;
import rlgateway.client.wire.Pdu.ResourceBlock;
import rlgateway.client.wire.Pdu.TrackerBlock;

/** Reads one clear PDU from a buffer that holds at least its header. */
final class PduReader {
    private final Layout layout;
    private final ByteBuffer in;

    PduReader(Layout layout, ByteBuffer in) {
        this.layout = layout;
        this.in = in;
    }

    Pdu read() throws BadDatagramException {
        int start = in.position();
        int type = in.getChar();
        int size = in.getChar();
        require(size >= Layout.PDU_HEADER_SIZE && start + size <= in.limit());
        in.limit(start + size);
        long dedupTtlMillis = u32();
        int trackerCount = in.getChar();
        int resourceCount = in.getChar();
        if (type == Layout.REPORT_TYPE) {
            return new Pdu.LatencyReport(blocks(trackerCount, layout.reportSize, PduReader::report));
        }
        if (type != layout.requestType && type != layout.responseType) {
            throw new BadDatagramException("of a type unknown in the " + layout.dialect + " dialect");
        }
        List<GuardBlock> guards = blocks(trackerCount, layout.guardSize, PduReader::guard);
        List<ResourceBlock> resources = blocks(resourceCount, Layout.RESOURCE_SIZE, PduReader::resource);
        return type == layout.responseType
                ? new Pdu.RateResponse(guards, resources)
                : new Pdu.RateRequest(dedupTtlMillis, guards, resources, label());
    }

    private <T> List<T> blocks(int count, int size, Function<PduReader, T> block) throws BadDatagramException {
        require(count * size <= in.remaining());
        if (count == 0) {
            return List.of();
        }
        var blocks = new ArrayList<T>(count);
        for (int i = 0; i < count; i++) {
            blocks.add(block.apply(this));
        }
        return blocks;
    }

    private GuardBlock guard() {
        return new GuardBlock(tracker(), u32(), u32());
    }

    private ReportBlock report() {
        return new ReportBlock(tracker(), u32());
    }

    private TrackerBlock tracker() {
        return new TrackerBlock(Id.read(in), u32(), u32(), layout.dialect.hasBufferSize() ? u32() : 0, u32());
    }

    private ResourceBlock resource() {
        return new ResourceBlock(Id.read(in), u32() * layout.dialect.windowUnitMillis(), u32(), in.getInt() & 0xFFFF);
    }

    private String label() throws BadDatagramException {
        if (in.remaining() < 6 || in.getChar() != Layout.LABEL_TYPE) {
            return "";
        }
        int size = in.getChar();
        int length = in.getChar();
        require(length <= size - 6 && length <= in.remaining());
        return new String(in.array(), in.arrayOffset() + in.position(), length, StandardCharsets.UTF_8);
    }

    private long u32() {
        return Integer.toUnsignedLong(in.getInt());
    }

    private static void require(boolean complete) throws BadDatagramException {
        if (!complete) {
            throw new BadDatagramException("cut short");
        }
    }
}
