package rlgateway.proxy.memory;

import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;

/** What a decoder keeps between reads. One byte of an unfinished line, frame or record keeps its whole buffer. */
final class Leftovers {
    /** It is protected, and the decoders of TLS and HTTP/2 are not ours to subclass. */
    private static final Method INTERNAL_BUFFER = internalBuffer();

    private Leftovers() {}

    static int of(@Nullable ByteToMessageDecoder decoder) {
        try {
            return decoder == null ? 0 : in((ByteBuf) INTERNAL_BUFFER.invoke(decoder));
        } catch (ReflectiveOperationException failure) {
            throw new LinkageError("Netty's decoder has changed", failure);
        }
    }

    static int in(ByteBuf kept) {
        return kept.isReadable() ? kept.capacity() : 0;
    }

    private static Method internalBuffer() {
        try {
            Method method = ByteToMessageDecoder.class.getDeclaredMethod("internalBuffer");
            method.setAccessible(true);
            return method;
        } catch (NoSuchMethodException failure) {
            throw new LinkageError("Netty's decoder has changed", failure);
        }
    }
}
