package rlgateway.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.impl.KeyStoreHelper;
import java.io.ByteArrayInputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import rlgateway.rules.settings.Listener;
import rlgateway.rules.settings.Secret;

/** Reads PEM files, and proves at load what would otherwise fail at the first handshake. */
final class Certificates {
    private static final Pattern CERTIFICATE =
            Pattern.compile("-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----");

    private Certificates() {}

    /** <code>{ cert, key }</code>. */
    static Listener.Certificate pair(Setting setting) {
        Section section = setting.section();
        String chain = section.required("cert", Certificates::chain, "\"site.pem\"");
        Secret key = section.required("key", Values::secretFile, "\"site.key\"");
        if (chain == null || key == null) {
            throw Mistake.alreadyTold();
        }
        section.at("key").read(unused -> checkKey(key, chain));
        X509Certificate own = parse(chain).get(0);
        if (own.getNotAfter().toInstant().isBefore(Instant.now())) {
            section.at("cert").warn("expired at " + own.getNotAfter().toInstant() + "; renew it");
        }
        return new Listener.Certificate(chain, new Secret(key.reveal() + "\n"));
    }

    /** The certificates of a file, without anything else that it holds, such as a private key. */
    static String chain(Setting setting) {
        String chain = CERTIFICATE
                .matcher(setting.fileText())
                .results()
                .map(block -> block.group() + "\n")
                .collect(Collectors.joining());
        if (parse(chain).isEmpty()) {
            throw new Mistake(
                    setting.path() + " holds no readable certificate; name a PEM file with BEGIN CERTIFICATE");
        }
        return chain;
    }

    private static List<X509Certificate> parse(String pem) {
        try {
            return CertificateFactory.getInstance("X.509")
                    .generateCertificates(new ByteArrayInputStream(pem.getBytes(UTF_8)))
                    .stream()
                    .map(X509Certificate.class::cast)
                    .toList();
        } catch (CertificateException e) {
            return List.of();
        }
    }

    private static PrivateKey checkKey(Secret pem, String chain) {
        PrivateKey key = privateKey(pem, chain);
        try {
            Signature signature =
                    Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
            signature.initSign(key);
            byte[] proof = signature.sign();
            signature.initVerify(parse(chain).get(0).getPublicKey());
            if (signature.verify(proof)) {
                return key;
            }
        } catch (GeneralSecurityException e) {
            // Keys of different kinds or sizes.
            throw mismatch();
        }
        throw mismatch();
    }

    /** By the code that the listener will use, so that both accept the same files. */
    private static PrivateKey privateKey(Secret pem, String chain) {
        try {
            KeyStore store =
                    KeyStoreHelper.loadKeyCert(List.of(Buffer.buffer(pem.reveal())), List.of(Buffer.buffer(chain)));
            return (PrivateKey)
                    store.getKey(store.aliases().nextElement(), KeyStoreHelper.DUMMY_PASSWORD.toCharArray());
        } catch (Exception e) {
            throw new Mistake("is not a readable private key for the certificate; name its RSA or EC key in PEM,"
                    + " without a passphrase");
        }
    }

    private static Mistake mismatch() {
        return new Mistake("does not belong to the first certificate in cert; name its key, and put the site's own"
                + " certificate first");
    }
}
