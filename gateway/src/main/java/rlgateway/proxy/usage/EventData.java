package rlgateway.proxy.usage;

/** Passes the data of each server-sent event to a scanner, as a document of its own, without holding a line. */
final class EventData {
    private static final byte[] DATA = {'d', 'a', 't', 'a', ':'};
    private static final byte[] LINE_FEED = {'\n'};
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};
    private static final int OTHER_FIELD = -1;

    private final PointerScanner json;
    /** How much of "data:" this line has begun with, or {@link #OTHER_FIELD}. */
    private int matched;

    private int markBytesSeen;
    private boolean afterCarriageReturn;

    EventData(PointerScanner json) {
        this.json = json;
    }

    void read(byte[] bytes) {
        int at = skipByteOrderMark(bytes);
        while (at < bytes.length) {
            byte next = bytes[at];
            boolean secondHalfOfLineEnd = afterCarriageReturn && next == '\n';
            afterCarriageReturn = next == '\r';
            if (isLineEnd(next)) {
                if (!secondHalfOfLineEnd) {
                    endLine();
                }
                at++;
            } else if (matched == DATA.length || matched == OTHER_FIELD) {
                at = readRestOfLine(bytes, at);
            } else {
                matched = next == DATA[matched] ? matched + 1 : OTHER_FIELD;
                at++;
            }
        }
    }

    private int skipByteOrderMark(byte[] bytes) {
        int at = 0;
        while (at < bytes.length && markBytesSeen < BYTE_ORDER_MARK.length) {
            if (bytes[at] == BYTE_ORDER_MARK[markBytesSeen]) {
                markBytesSeen++;
                at++;
            } else {
                markBytesSeen = BYTE_ORDER_MARK.length;
            }
        }
        return at;
    }

    private int readRestOfLine(byte[] bytes, int from) {
        int end = from;
        while (end < bytes.length && !isLineEnd(bytes[end])) {
            end++;
        }
        if (matched == DATA.length) {
            json.scan(bytes, from, end);
        }
        return end;
    }

    private void endLine() {
        if (matched == 0) {
            json.startOver();
        } else if (matched == DATA.length) {
            json.scan(LINE_FEED, 0, 1);
        }
        matched = 0;
    }

    private static boolean isLineEnd(byte next) {
        return next == '\n' || next == '\r';
    }
}
