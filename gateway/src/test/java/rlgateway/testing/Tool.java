package rlgateway.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;

/** Runs another program to its end. */
public final class Tool {
    private Tool() {}

    /** Gives what it wrote to both streams, and fails unless it exits with 0. */
    public static String run(String... command) throws IOException, InterruptedException {
        return run(new ProcessBuilder(command));
    }

    /** Writes a self-signed certificate for localhost, as site.pem and site.key. */
    public static void makeCertificate(Path folder) throws IOException, InterruptedException {
        String openssl =
                "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=localhost"
                        + " -addext subjectAltName=DNS:localhost -keyout site.key -out site.pem";
        run(new ProcessBuilder(openssl.split(" ")).directory(folder.toFile()));
    }

    public static String run(ProcessBuilder command) throws IOException, InterruptedException {
        Process process = command.redirectErrorStream(true).start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor())
                    .as("%s%n%s", command.command(), output)
                    .isZero();
            return output;
        } finally {
            process.destroy();
        }
    }
}
