package rlgateway.config;

import static java.util.Objects.requireNonNullElse;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import rlgateway.rules.settings.JwtSettings;
import rlgateway.rules.settings.Secret;
import rlgateway.rules.token.BadKeysException;
import rlgateway.rules.token.KeySet;

/** Reads the {@code jwt} block. */
final class JwtReader {
    private JwtReader() {}

    static JwtSettings read(Setting setting) {
        Section jwt = setting.section();
        if (jwt.oneOf("jwks-file", "jwks-url") == null) {
            setting.error("has no keys; add jwks-file or jwks-url");
        }
        Secret keys = jwt.optional("jwks-file", JwtReader::keySet);
        URI url = jwt.optional("jwks-url", JwtReader::url);
        String issuer = jwt.required("issuer", Values::text, "\"https://id.example.test\"");
        List<String> audiences = jwt.required("audience", audience -> audience.nonEmptyList(Values::text), "api");
        return new JwtSettings(keys, url, requireNonNullElse(issuer, ""), requireNonNullElse(audiences, List.of()));
    }

    private static Secret keySet(Setting setting) {
        String text = setting.fileText();
        try {
            KeySet.ofFile(text).skipped().forEach(why -> setting.warn(why + ", and is left out; replace or remove it"));
        } catch (BadKeysException e) {
            throw new Mistake(setting.path() + " " + e.getMessage());
        }
        return new Secret(text);
    }

    private static URI url(Setting setting) {
        Mistake invalid = new Mistake(
                "is not an http or https URL without a password; write one such as \"https://id.example.test/jwks\"");
        try {
            URI url = new URI(Values.word(setting));
            if (url.getHost() == null
                    || url.getUserInfo() != null
                    || url.getPort() > Addresses.HIGHEST_PORT
                    || !List.of("http", "https").contains(String.valueOf(url.getScheme()))) {
                throw invalid;
            }
            if (url.getScheme().equals("http") && !Addresses.isLoopback(url.getHost())) {
                throw new Mistake("whoever can alter plain HTTP on the way can forge tokens; use https");
            }
            return url;
        } catch (URISyntaxException e) {
            throw invalid;
        }
    }
}
