package rlgateway.engine.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import org.bouncycastle.crypto.macs.SipHash128;
import org.bouncycastle.crypto.params.KeyParameter;

class SipHashTest {
    @Property(tries = 300, seed = "1")
    void agreesWithBouncyCastle(@ForAll long key0, @ForAll long key1, @ForAll @Size(max = 70) long[] words) {
        SipHash128 reference = new SipHash128(1, 3);
        reference.init(new KeyParameter(littleEndian(key0, key1)));
        reference.update(littleEndian(words), 0, words.length * Long.BYTES);
        byte[] expected = new byte[16];
        reference.doFinal(expected, 0);

        SipHash hash = new SipHash(key0, key1);
        for (long word : words) {
            hash.accept(word);
        }
        Fingerprint actual = hash.finish();

        assertThat(littleEndian(actual.low(), actual.high())).isEqualTo(expected);
    }

    private static byte[] littleEndian(long... words) {
        ByteBuffer bytes = ByteBuffer.allocate(words.length * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(words);
        return bytes.array();
    }
}
