package rlgateway.observe;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import rlgateway.rules.Key;
import rlgateway.rules.Octets;
import rlgateway.rules.RequestVariable;
import rlgateway.rules.Template;
import rlgateway.rules.Variable;

/** Makes a key fit to be shown. Whatever is not known to be harmless is taken for a credential. For one thread. */
public final class KeyMask {
    private static final Set<Variable> HARMLESS = Set.of(
            RequestVariable.REMOTE_ADDR,
            RequestVariable.HOST,
            RequestVariable.REQUEST_METHOD,
            RequestVariable.SCHEME,
            RequestVariable.LOCATION,
            new Variable.TokenClaim("sub"));

    private static final int MAX_SHOWN_LENGTH = 100;
    /** Anything shorter may be a password, which could be guessed from its digest. */
    private static final int UNGUESSABLE_LENGTH = 20;

    private static final int DIGEST_BYTES_SHOWN = 4;

    private final byte[] salt;
    private final MessageDigest sha256 = Sha256.newDigest();

    public KeyMask(long salt) {
        this.salt = ByteBuffer.allocate(Long.BYTES).putLong(salt).array();
    }

    public String show(Template template, Key key) {
        List<Variable> variables = template.variables();
        if (key.byAddress() || variables.isEmpty()) {
            return key.values().get(0);
        }
        StringJoiner shown = new StringJoiner(" ");
        for (int at = 0; at < variables.size(); at++) {
            String value = key.values().get(at);
            if (variables.size() == 1) {
                // Such a key holds the template's own text too.
                List<String> around = template.literals();
                value = value.substring(
                        around.get(0).length(), value.length() - around.get(1).length());
            }
            shown.add(show(variables.get(at), value));
        }
        return shown.toString();
    }

    private String show(Variable variable, String value) {
        if (value.isEmpty()) {
            return "-";
        }
        // A table gives the operator's own words, such as an account's name, never the client's.
        if (HARMLESS.contains(variable) || variable instanceof Variable.Defined) {
            return value.length() > MAX_SHOWN_LENGTH ? value.substring(0, MAX_SHOWN_LENGTH) + "..." : value;
        }
        boolean guessable = value.length() < UNGUESSABLE_LENGTH
                || value.regionMatches(true, 0, "Basic ", 0, 6)
                || variable.variableName().contains("pass");
        if (guessable) {
            sha256.update(salt);
        }
        byte[] digest = sha256.digest(Octets.bytes(value));
        return (guessable ? "masked:" : "sha256:") + HexFormat.of().formatHex(digest, 0, DIGEST_BYTES_SHOWN);
    }
}
