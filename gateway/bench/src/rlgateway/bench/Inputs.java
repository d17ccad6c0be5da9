package rlgateway.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.interfaces.RSAPublicKey;
import java.time.Instant;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Made-up keys, accounts, routes and replies. */
final class Inputs {
    static final String TOKENS = "tokens.txt";
    static final String CALL = "call.bin";
    /** Under the origin's path that reads a whole body before it answers. */
    static final String CALL_PATH = "/upload.Items/Get";

    static final String LOG = "replayed.log";

    static final int REGEXES = 20;
    static final String REGEX = "^/api/v[0-9]+/[a-z]+/([0-9]+)/report%d$";

    static final String CHAT_REPLY = """
            {"id":"reply-1","choices":[{"index":0,"message":{"role":"assistant","content":"%s"}}],\
            "usage":{"prompt_tokens":20,"completion_tokens":480,"total_tokens":500}}
            """.formatted("Some words of a reply, \\\"quoted\\\" in part.\\n".repeat(45));

    static final String[] BROWSER_HEADERS = {
        "header=User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0 Safari/537.36",
        "header=Accept: text/html,application/xhtml+xml,application/xml;q=0.9,image/avif,image/webp,*/*;q=0.8",
        "header=Accept-Encoding: gzip, deflate, br, zstd",
        "header=Accept-Language: en-GB,en;q=0.9,de;q=0.8",
        "header=Referer: https://shop.example.test/catalogue/garden?page=2&sort=price",
        "header=Sec-Ch-Ua: \"Chromium\";v=\"140\", \"Not=A?Brand\";v=\"24\"",
        "header=Sec-Ch-Ua-Mobile: ?0",
        "header=Sec-Ch-Ua-Platform: \"Linux\"",
        "header=Sec-Fetch-Dest: document",
        "header=Sec-Fetch-Mode: navigate",
        "header=Sec-Fetch-Site: same-origin",
        "header=Cookie: "
                + lines(12, "cookie%d=0123456789abcdef0123456789abcdef0123456789abcdef")
                        .replace("\n", "; ")
    };

    private static final int USERS = 1000;

    private Inputs() {}

    /** Lines that differ in the number at the format's {@code %d}. */
    static String lines(int count, String format) {
        return IntStream.range(0, count).mapToObj(format::formatted).collect(Collectors.joining("\n"));
    }

    static void writeCertificate(Lab lab, Path dir) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=api.example.test"
                        .split(" ")));
        command.addAll(List.of("-keyout", dir + "/site.key", "-out", dir + "/site.pem"));
        lab.run(lab.loadCpu, command);
    }

    /** A gRPC message of 100 bytes. */
    static void writeCall(Path dir) throws IOException {
        Files.write(dir.resolve(CALL), Arrays.copyOf(new byte[] {0, 0, 0, 0, 100}, 105));
    }

    /** An nginx log of 1,000 requests a second from 50,000 addresses, a few of them heavy. */
    static void writeLog(Path dir, int lines) throws IOException {
        var random = new Random(1);
        try (Writer log = Files.newBufferedWriter(dir.resolve(LOG))) {
            for (int line = 0; line < lines; line++) {
                int client = (int) (50_000 * Math.pow(random.nextDouble(), 3));
                log.write("10.0." + (client >> 8) + "." + (client & 255) + " - - [10/Oct/2026:"
                        + DateTimeFormatter.ISO_LOCAL_TIME.format(LocalTime.ofSecondOfDay(line / 1000))
                        + " +0000] \"GET /api/items/" + line
                        + "?page=2 HTTP/1.1\" 200 512 \"https://shop.example.test/\""
                        + " \"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 Chrome/140.0 Safari/537.36\"\n");
            }
        }
    }

    /** A key set, an RS256 token for each user, and a table of their plans. */
    static void writeAccounts(Path dir) throws IOException {
        Files.writeString(dir.resolve("plans.csv"), "user,plan\n" + lines(USERS, "user-%d,pro") + "\n");
        try {
            KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
            generator.initialize(2048);
            KeyPair pair = generator.generateKeyPair();
            String modulus =
                    encode(((RSAPublicKey) pair.getPublic()).getModulus().toByteArray());
            Files.writeString(dir.resolve("keys.json"), """
                    {"keys": [{"kty": "RSA", "kid": "bench", "alg": "RS256", "e": "AQAB", "n": "%s"}]}
                    """.formatted(modulus));
            List<String> tokens = new ArrayList<>();
            for (int user = 0; user < USERS; user++) {
                tokens.add(token(pair, user));
            }
            Files.write(dir.resolve(TOKENS), tokens);
        } catch (GeneralSecurityException e) {
            throw new IOException(e);
        }
    }

    private static String token(KeyPair pair, int user) throws GeneralSecurityException {
        String claims = """
                {"iss":"https://id.example.test","aud":"api","sub":"user-%d","exp":%d,"scope":"items:read items:write"}\
                """.formatted(user, Instant.now().getEpochSecond() + 86_400);
        String signed =
                encode("{\"alg\":\"RS256\",\"kid\":\"bench\"}".getBytes(UTF_8)) + "." + encode(claims.getBytes(UTF_8));
        Signature signature = Signature.getInstance("SHA256withRSA");
        signature.initSign(pair.getPrivate());
        signature.update(signed.getBytes(UTF_8));
        return signed + "." + encode(signature.sign());
    }

    private static String encode(byte[] bytes) {
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }
}
