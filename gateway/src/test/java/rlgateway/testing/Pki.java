package rlgateway.testing;

import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.net.ssl.TrustManagerFactory;

/** A certificate authority in a folder, made with OpenSSL as operators make theirs. */
public final class Pki {
    /** The forms that private keys come in. */
    public enum Key {
        EC_PKCS8("genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out %s"),
        EC_WITH_PARAMETERS("ecparam -genkey -name secp384r1 -out %s"),
        RSA_PKCS8("genpkey -algorithm RSA -out %s"),
        RSA_PKCS1("genrsa -traditional -out %s 2048");

        private final String command;

        Key(String command) {
            this.command = command;
        }
    }

    private final Path folder;

    public Pki(Path folder) throws Exception {
        this.folder = folder;
        openssl(Key.EC_PKCS8.command.formatted("ca.key"));
        openssl("req -x509 -days 2 -subj /CN=authority -key ca.key -out ca.pem");
    }

    /** Writes {@code site.pem} and {@code site.key}, with the site as common name, and gives their settings. */
    public String issue(String site, Key key, String... hosts) throws Exception {
        openssl(key.command.formatted(site + ".key"));
        openssl("req -x509 -days 2 -CA ca.pem -CAkey ca.key -subj /CN=%1$s -key %1$s.key -out %1$s.pem".formatted(site)
                + " -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:" + String.join(",DNS:", hosts));
        return "{ cert = \"%s\", key = \"%s\" }".formatted(file(site + ".pem"), file(site + ".key"));
    }

    private void openssl(String arguments) throws Exception {
        Tool.run(new ProcessBuilder(("openssl " + arguments).split(" ")).directory(folder.toFile()));
    }

    public Path file(String name) {
        return folder.resolve(name).toAbsolutePath();
    }

    public PemKeyCertOptions serverKeys(String site) throws IOException {
        return new PemKeyCertOptions()
                .addCertValue(Buffer.buffer(Files.readString(file(site + ".pem"))))
                .addKeyValue(Buffer.buffer(Files.readString(file(site + ".key"))));
    }

    /**
     * Starts TLS on a connection, trusting this authority for any name.
     *
     * @param host to ask for; empty for none
     * @param cipherSuites none for the usual ones
     */
    public Wire secure(Wire plain, String host, String... cipherSuites) throws Exception {
        KeyStore trusted = KeyStore.getInstance(KeyStore.getDefaultType());
        trusted.load(null, null);
        try (InputStream pem = Files.newInputStream(file("ca.pem"))) {
            trusted.setCertificateEntry(
                    "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        SSLSocket socket = (SSLSocket) context.getSocketFactory()
                .createSocket(plain.socket(), "127.0.0.1", plain.socket().getPort(), true);
        SSLParameters parameters = socket.getSSLParameters();
        parameters.setServerNames(host.isEmpty() ? List.of() : List.of(new SNIHostName(host)));
        if (cipherSuites.length > 0) {
            parameters.setCipherSuites(cipherSuites);
        }
        socket.setSSLParameters(parameters);
        socket.startHandshake();
        return new Wire(socket);
    }

    /** The site whose certificate the server showed. */
    public static String siteOf(Wire secured) throws IOException {
        return ((SSLSocket) secured.socket())
                .getSession()
                .getPeerPrincipal()
                .getName()
                .substring("CN=".length());
    }
}
