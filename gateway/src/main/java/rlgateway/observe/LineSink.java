package rlgateway.observe;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Writes whole lines to a file, pipe or stream that others may write to as well. It blocks. */
final class LineSink {
    /** Linux's PIPE_BUF: the most that a pipe takes without letting another writer in between. */
    private static final int PIPE_PIECE = 4096;
    /** The JDK copies each write into a native buffer of its size, and keeps that buffer. */
    private static final int FILE_PIECE = 256 * 1024;

    private static final long FULL_PIPE_PAUSE_NANOS = 5_000_000;

    private final WritableByteChannel channel;
    private final @Nullable FileChannel file;

    LineSink(WritableByteChannel channel) {
        this.channel = channel;
        this.file = channel instanceof FileChannel candidate && isSeekable(candidate) ? candidate : null;
    }

    private static boolean isSeekable(FileChannel channel) {
        try {
            channel.position(channel.position());
            return true;
        } catch (IOException pipe) {
            return false;
        }
    }

    /** After a failure, {@code lines} is positioned at the start of the first line that was not written whole. */
    void write(ByteBuffer lines) throws IOException {
        int end = lines.limit();
        try {
            while (lines.position() < end) {
                lines.limit(endOfPiece(lines.limit(end)));
                while (lines.hasRemaining()) {
                    if (channel.write(lines) == 0) {
                        // Whoever started the process left its output in non-blocking mode.
                        LockSupport.parkNanos(FULL_PIPE_PAUSE_NANOS);
                    }
                }
            }
        } catch (IOException failure) {
            takeBackTornLine(lines.limit(end), failure);
            throw failure;
        }
    }

    private int endOfPiece(ByteBuffer lines) {
        int start = lines.position();
        int end = lines.limit();
        int most = start + (file == null ? PIPE_PIECE : FILE_PIECE);
        if (most >= end) {
            return end;
        }
        int cut = startOfLine(lines, most);
        if (cut > start) {
            return cut;
        }
        cut = most;
        while (lines.get(cut - 1) != '\n') {
            cut++;
        }
        return cut;
    }

    /** A disk that fills up takes part of a write, and the next line would be joined to that part. */
    private void takeBackTornLine(ByteBuffer lines, IOException failure) {
        int torn = lines.position() - startOfLine(lines, lines.position());
        lines.position(lines.position() - torn);
        if (torn > 0 && file != null) {
            try {
                file.truncate(Math.max(0, file.size() - torn));
            } catch (IOException alsoFailed) {
                failure.addSuppressed(alsoFailed);
            }
        }
    }

    private static int startOfLine(ByteBuffer lines, int within) {
        int start = within;
        while (start > 0 && lines.get(start - 1) != '\n') {
            start--;
        }
        return start;
    }
}
