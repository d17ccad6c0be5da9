package rlgateway.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.ByteArrayInputStream;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import javax.net.ssl.X509KeyManager;
import org.jspecify.annotations.Nullable;
import rlgateway.rules.settings.Listener;

/**
 * A listener's certificates, chosen by the name that a client asks for. Vert.x's own choice has no fixed default, keeps
 * one certificate for a name, and builds a TLS context for each name that a client invents under a wildcard.
 */
record ServerCertificates(List<Listener.Certificate> certificates) implements KeyCertOptions {
    private static final int DNS_NAME = 2;

    private record Site(PrivateKey key, List<X509Certificate> chain, Set<String> names) {}

    @Override
    public KeyCertOptions copy() {
        return this;
    }

    /** Vert.x calls this off the event loop. */
    @Override
    public KeyManagerFactory getKeyManagerFactory(Vertx vertx) throws Exception {
        List<Site> sites = new ArrayList<>();
        for (Listener.Certificate certificate : certificates) {
            PemKeyCertOptions pem = new PemKeyCertOptions()
                    .addCertValue(Buffer.buffer(certificate.chainPem()))
                    .addKeyValue(Buffer.buffer(certificate.keyPem().reveal()));
            String alias = pem.loadKeyStore(vertx).aliases().nextElement();
            X509KeyManager keys =
                    (X509KeyManager) pem.getKeyManagerFactory(vertx).getKeyManagers()[0];
            List<X509Certificate> chain = List.of(keys.getCertificateChain(alias));
            sites.add(new Site(keys.getPrivateKey(alias), chain, namesOf(chain.get(0))));
        }
        return KeyCertOptions.wrap(new Chooser(sites)).getKeyManagerFactory(vertx);
    }

    @Override
    public Function<String, @Nullable KeyManagerFactory> keyManagerFactoryMapper(Vertx vertx) {
        return name -> null;
    }

    boolean anyNameHasBothKindsOfKey() {
        Map<String, String> kinds = new HashMap<>();
        try {
            for (Listener.Certificate certificate : certificates) {
                X509Certificate site = (X509Certificate) CertificateFactory.getInstance("X.509")
                        .generateCertificate(
                                new ByteArrayInputStream(certificate.chainPem().getBytes(UTF_8)));
                String kind = site.getPublicKey().getAlgorithm();
                if (namesOf(site).stream()
                        .anyMatch(name ->
                                !kinds.computeIfAbsent(name, first -> kind).equals(kind))) {
                    return true;
                }
            }
        } catch (CertificateException e) {
            throw new IllegalStateException("The configuration has read these certificates", e);
        }
        return false;
    }

    /** Not its common name, which clients have stopped believing. */
    private static Set<String> namesOf(X509Certificate certificate) throws CertificateParsingException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        return names == null
                ? Set.of()
                : names.stream()
                        .filter(name -> name.get(0).equals(DNS_NAME))
                        .map(name -> name.get(1).toString().toLowerCase(Locale.ROOT))
                        .collect(Collectors.toSet());
    }

    /** A site's alias is its place in the list. */
    private static final class Chooser extends X509ExtendedKeyManager {
        private final List<Site> sites;
        private final Map<String, List<Integer>> byName = new HashMap<>();

        /** The first, and its twins with other kinds of key. */
        private final List<Integer> defaults = new ArrayList<>();

        Chooser(List<Site> sites) {
            this.sites = sites;
            for (int at = 0; at < sites.size(); at++) {
                Set<String> names = sites.get(at).names;
                for (String name : names) {
                    byName.computeIfAbsent(name, first -> new ArrayList<>()).add(at);
                }
                if (at == 0 || (!names.isEmpty() && names.equals(sites.get(0).names))) {
                    defaults.add(at);
                }
            }
        }

        /** The TLS library asks for each kind of key that the client accepts, until it gets one. */
        @Override
        public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
            for (int at : candidates(engine)) {
                if (sites.get(at).key.getAlgorithm().equals(keyType)) {
                    return Integer.toString(at);
                }
            }
            return null;
        }

        private List<Integer> candidates(SSLEngine engine) {
            if (engine.getHandshakeSession() instanceof ExtendedSSLSession session
                    && !session.getRequestedServerNames().isEmpty()
                    && session.getRequestedServerNames().get(0) instanceof SNIHostName asked) {
                String name = asked.getAsciiName().toLowerCase(Locale.ROOT);
                String wildcard = "*." + name.substring(name.indexOf('.') + 1);
                return byName.getOrDefault(name, byName.getOrDefault(wildcard, defaults));
            }
            return defaults;
        }

        @Override
        public X509Certificate[] getCertificateChain(String alias) {
            return sites.get(Integer.parseInt(alias)).chain.toArray(X509Certificate[]::new);
        }

        @Override
        public PrivateKey getPrivateKey(String alias) {
            return sites.get(Integer.parseInt(alias)).key;
        }

        @Override
        public String @Nullable [] getServerAliases(String keyType, Principal[] issuers) {
            return null;
        }

        @Override
        public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
            return null;
        }

        @Override
        public String @Nullable [] getClientAliases(String keyType, Principal[] issuers) {
            return null;
        }

        @Override
        public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
            return null;
        }
    }
}
