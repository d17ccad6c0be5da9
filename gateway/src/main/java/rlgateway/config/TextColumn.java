package rlgateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.AbstractList;
import java.util.Arrays;

/** Many short texts in one array, at four bytes each beyond their own. */
final class TextColumn extends AbstractList<String> {
    private byte[] bytes = new byte[64];
    private int[] starts = new int[16];
    private int size;
    private boolean lineBreak;

    @Override
    public boolean add(String text) {
        byte[] more = text.getBytes(UTF_8);
        int end = starts[size] + more.length;
        if (end > bytes.length) {
            bytes = Arrays.copyOf(bytes, end + end / 2);
        }
        if (size + 1 == starts.length) {
            starts = Arrays.copyOf(starts, starts.length * 2);
        }
        System.arraycopy(more, 0, bytes, starts[size], more.length);
        starts[++size] = end;
        lineBreak |= text.indexOf('\n') >= 0 || text.indexOf('\r') >= 0;
        return true;
    }

    boolean hasLineBreak() {
        return lineBreak;
    }

    /** Gives back the room that was kept for more. */
    TextColumn trimmed() {
        bytes = Arrays.copyOf(bytes, starts[size]);
        starts = Arrays.copyOf(starts, size + 1);
        return this;
    }

    @Override
    public String get(int row) {
        return new String(bytes, starts[row], starts[row + 1] - starts[row], UTF_8);
    }

    @Override
    public int size() {
        return size;
    }
}
