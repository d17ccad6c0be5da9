package rlgateway.app.offline.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.Octets;

/** The lines of a plain or gzipped stream, as octets. */
final class LogLines {
    /** Far above the longest line that a server's limits on headers let it write. */
    static final int LONGEST = 1 << 20;

    private static final int CHUNK = 1 << 16;
    private static final String BYTE_ORDER_MARK = Octets.fromText("\uFEFF");

    private final InputStream in;
    private final byte[] chunk = new byte[CHUNK];
    private String text = "";
    private int start;
    private long bytesTaken;
    private boolean afterReturn;

    LogLines(InputStream source) throws IOException {
        InputStream counted = new BufferedInputStream(new Counted(source), CHUNK);
        counted.mark(2);
        boolean gzipped = (counted.read() | counted.read() << 8) == GZIPInputStream.GZIP_MAGIC;
        counted.reset();
        in = gzipped ? new GZIPInputStream(counted, CHUNK) : counted;
    }

    /** Of the source, so before any unpacking. */
    long bytesTaken() {
        return bytesTaken;
    }

    /** Null at the end. A line longer than {@link #LONGEST} is given as an empty one. */
    @Nullable
    String next() throws IOException {
        boolean tooLong = false;
        int end = text.indexOf('\n', start);
        while (end < 0) {
            tooLong |= text.length() - start > LONGEST;
            String rest = tooLong ? "" : text.substring(start);
            int count = in.read(chunk);
            if (count < 0 && rest.isEmpty() && !tooLong) {
                return null;
            }
            text = rest.concat(count < 0 ? "\n" : withLineFeeds(new String(chunk, 0, count, ISO_8859_1)));
            start = 0;
            end = text.indexOf('\n', rest.length());
        }
        int from = text.startsWith(BYTE_ORDER_MARK, start) ? start + BYTE_ORDER_MARK.length() : start;
        start = end + 1;
        return tooLong ? "" : text.substring(from, end);
    }

    /** Servers escape a carriage return within a line, so a bare one ends a line, alone or with a line feed. */
    private String withLineFeeds(String more) {
        String rest = afterReturn && more.startsWith("\n") ? more.substring(1) : more;
        afterReturn = more.endsWith("\r");
        return rest.indexOf('\r') < 0 ? rest : rest.replace("\r\n", "\n").replace('\r', '\n');
    }

    private final class Counted extends FilterInputStream {
        Counted(InputStream source) {
            super(source);
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            int count = super.read(into, offset, length);
            bytesTaken += Math.max(0, count);
            return count;
        }

        /** GZIPInputStream takes an idle pipe for the end, and would drop the members that follow. */
        @Override
        public int available() {
            return 1;
        }
    }
}
