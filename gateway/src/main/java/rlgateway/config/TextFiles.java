package rlgateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads the small text files that an operator writes. */
public final class TextFiles {
    static final int MOST_BYTES = 16 << 20;

    private TextFiles() {}

    /** The text without a byte order mark, with every line ending in a line feed alone. */
    public static String read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw new IOException("it is larger than 16 MiB");
            }
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            return text.substring(text.startsWith("\uFEFF") ? 1 : 0)
                    .replace("\r\n", "\n")
                    .replace('\r', '\n');
        }
    }

    /** What kept a file from being read and how to mend it, to follow the file's name. */
    public static String whyUnreadable(IOException failure) {
        if (failure instanceof NoSuchFileException) {
            return "does not exist; check the path";
        }
        if (failure instanceof AccessDeniedException) {
            return "may not be read by this user; change its owner or mode";
        }
        if (failure instanceof CharacterCodingException) {
            return "is not UTF-8 text; save it as UTF-8";
        }
        String reason =
                failure instanceof java.nio.file.FileSystemException system ? system.getReason() : failure.getMessage();
        return "cannot be read (" + reason + "); name another file";
    }
}
