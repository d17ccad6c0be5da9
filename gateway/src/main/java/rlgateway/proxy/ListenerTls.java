package rlgateway.proxy;

import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.JdkSSLEngineOptions;
import io.vertx.core.net.OpenSSLEngineOptions;
import io.vertx.core.net.SSLEngineOptions;
import io.vertx.core.spi.tls.SslContextFactory;
import java.util.List;
import rlgateway.rules.settings.Listener;

/** What a listener offers in a TLS handshake, and which library makes it. */
final class ListenerTls extends SSLEngineOptions {
    /** Forward secrecy and authenticated encryption only. Named, so that both libraries offer the same. */
    private static final List<String> CIPHERS = List.of(
            "TLS_AES_128_GCM_SHA256",
            "TLS_AES_256_GCM_SHA384",
            "TLS_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

    /** A server keeps its first engine options for good, so a reload's certificates come in through here. */
    private volatile boolean bothKindsOfKey;

    void offer(List<Listener.Certificate> certificates, HttpServerOptions options) {
        ServerCertificates sites = new ServerCertificates(certificates);
        bothKindsOfKey = sites.anyNameHasBothKindsOfKey();
        // HTTP/1.0 too, or a client that offers only that gets no handshake.
        options.setSsl(true)
                .setSslEngineOptions(this)
                .setUseAlpn(true)
                .setAlpnVersions(List.of(HttpVersion.HTTP_2, HttpVersion.HTTP_1_1, HttpVersion.HTTP_1_0))
                .setKeyCertOptions(sites);
        CIPHERS.forEach(options::addEnabledCipherSuite);
    }

    /**
     * BoringSSL where it can be, since the JDK's handshake holds a worker, and every admission on it, for milliseconds.
     * But in TLS 1.2 Netty picks the kind of key for BoringSSL without seeing the client's cipher suites.
     */
    @Override
    public SslContextFactory sslContextFactory() {
        boolean fast = !bothKindsOfKey && OpenSSLEngineOptions.isAvailable();
        return (fast ? new OpenSSLEngineOptions() : new JdkSSLEngineOptions()).sslContextFactory();
    }

    @Override
    public SSLEngineOptions copy() {
        return this;
    }
}
