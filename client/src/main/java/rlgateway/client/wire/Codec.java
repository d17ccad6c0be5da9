package rlgateway.client.wire;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.client.key.ApiKey;
import rlgateway.client.key.Authenticator;
import rlgateway.client.key.Entropy;

/** Whole datagrams under one key: header, auth TLV, PDU. For one thread. */
public final class Codec {
    private final Layout layout;
    private final Authenticator authenticator;
    private final Entropy entropy;
    private final byte[] idBytes = new byte[Id.SIZE];

    public Codec(ApiKey key, Entropy entropy) {
        this.layout = new Layout(key);
        this.authenticator = key.newAuthenticator();
        this.entropy = entropy;
    }

    /** Loads the cryptography, which on a new JVM takes longer than a request's whole horizon. */
    public static void warmUp(ApiKey key) {
        var codec = new Codec(key, Entropy.secure());
        var block = new Pdu.ResourceBlock(Id.ofBucket(key.dialect(), new byte[1], 1000, 1), 1000, 1, 1);
        byte[] datagram = codec.encode(
                new Header(key.id(), codec.newUniqueId(), 0, false), new Pdu.RateResponse(List.of(), List.of(block)));
        try {
            codec.decode(datagram, datagram.length);
        } catch (BadDatagramException e) {
            throw new IllegalStateException("the codec cannot read its own datagram", e);
        }
    }

    /** A version 4 UUID, as most clients send. */
    public Id newUniqueId() {
        entropy.fill(idBytes, 0, Id.SIZE);
        idBytes[6] = (byte) ((idBytes[6] & 0x0F) | 0x40);
        idBytes[8] = (byte) ((idBytes[8] & 0x3F) | 0x80);
        return Id.of(idBytes);
    }

    /** @throws IllegalArgumentException if the PDU does not fit one datagram */
    public byte[] encode(Header header, Pdu pdu) {
        var writer = new PduWriter(layout, pdu);
        long size = Layout.HEADER_SIZE + layout.authSize + writer.size();
        if (size > Layout.MAX_DATAGRAM) {
            throw new IllegalArgumentException(size + " bytes do not fit one datagram");
        }
        var out = ByteBuffer.allocate((int) size).order(ByteOrder.LITTLE_ENDIAN);
        out.putShort((short) Layout.HEADER_TYPE)
                .putShort((short) Layout.HEADER_SIZE)
                .putLong(header.sender());
        header.uniqueId().write(out).putLong(header.timestampMillis()).putInt(header.keepPort() ? 1 : 0);
        writer.write(out.position(Layout.HEADER_SIZE + layout.authSize));
        authenticator.seal(out.array(), Layout.HEADER_SIZE, entropy);
        return out.array();
    }

    /** The header, not yet authenticated, or null if this is no Ratelimitly datagram. */
    public static @Nullable Header peek(byte[] datagram, int length) {
        var in = ByteBuffer.wrap(datagram, 0, length).order(ByteOrder.LITTLE_ENDIAN);
        if (length < Layout.HEADER_SIZE || in.getChar() != Layout.HEADER_TYPE || in.getChar() < Layout.HEADER_SIZE) {
            return null;
        }
        return new Header(in.getLong(), Id.read(in), in.getLong(), in.get() != 0);
    }

    /** Authenticates and reads a datagram that {@link #peek} accepted, decrypting it in place. */
    public Pdu decode(byte[] datagram, int length) throws BadDatagramException {
        var in = ByteBuffer.wrap(datagram, 0, length).order(ByteOrder.LITTLE_ENDIAN);
        // A later protocol may have a longer header, whose excess is skipped.
        int authAt = in.getChar(2);
        if (length > Layout.MAX_DATAGRAM) {
            throw new BadDatagramException("longer than " + Layout.MAX_DATAGRAM + " bytes");
        }
        if (length < authAt + layout.authSize + Layout.PDU_HEADER_SIZE) {
            throw new BadDatagramException("cut short");
        }
        if (!authenticator.open(datagram, authAt, length)) {
            throw new BadDatagramException("not authentic");
        }
        return new PduReader(layout, in.position(authAt + layout.authSize)).read();
    }
}
