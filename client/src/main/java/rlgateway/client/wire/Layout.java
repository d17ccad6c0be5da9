package rlgateway.client.wire;

import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Dialect;

/** The sizes and type codes of one key's datagrams. */
public final class Layout {
    public static final int MAX_DATAGRAM = 1200;

    static final int HEADER_TYPE = 0x4C52;
    static final int HEADER_SIZE = 40;
    static final int PDU_HEADER_SIZE = 12;
    static final int REPORT_TYPE = 0x524C;
    static final int LABEL_TYPE = 0x4C4D;
    static final int RESOURCE_SIZE = 28;

    final Dialect dialect;
    final int authSize;
    final int requestType;
    final int responseType;
    /** A guard block is a report block and one field more. */
    final int reportSize;

    final int guardSize;

    public Layout(ApiKey key) {
        dialect = key.dialect();
        authSize = key.auth().tlvSize();
        requestType = dialect == Dialect.CURRENT_2 ? 0x3254 : 0x5452;
        responseType = dialect == Dialect.CURRENT_2 ? 0x3252 : 0x5252;
        reportSize = dialect.hasBufferSize() ? 36 : 32;
        guardSize = reportSize + 4;
    }

    /** The size of a whole request or response datagram. */
    public long datagramSize(int resources, int guards, int labelBytes) {
        return HEADER_SIZE + authSize + pduSize(resources, guards, labelBytes);
    }

    public int reportsPerDatagram() {
        return (MAX_DATAGRAM - HEADER_SIZE - authSize - PDU_HEADER_SIZE) / reportSize;
    }

    long pduSize(int resources, int guards, int labelBytes) {
        return PDU_HEADER_SIZE + (long) resources * RESOURCE_SIZE + (long) guards * guardSize + labelSize(labelBytes);
    }

    static long labelSize(int labelBytes) {
        return labelBytes == 0 ? 0 : 4 + (2L + labelBytes + 3) / 4 * 4;
    }
}
