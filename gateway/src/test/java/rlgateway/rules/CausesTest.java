package rlgateway.rules;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.NoRouteToHostException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CausesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            finishConnect(..) failed with error(-111): Connection refused: /127.0.0.1:1 | connection refused
            Connection refused: db.example.test/[0:0:0:0:0:0:0:1]:6379                  | connection refused
            bind(..) failed with error(-98): Address already in use                     | address already in use
            recvAddress(..) failed: Connection reset by peer                            | connection reset by peer
            connection timed out after 5000 ms: /127.0.0.1:80                           | connection timed out after 5000 ms
            TLS needs a name                                                            | TLS needs a name
            """)
    void onlyTheSystemsWordsRemain(String message, String plain) {
        assertThat(Causes.plain(new IOException(message))).isEqualTo(plain);
    }

    @Test
    void aFailureWithoutWordsIsNamedByItsKind() {
        assertThat(Causes.plain(new IOException("null: /127.0.0.1:1", new NoRouteToHostException())))
                .isEqualTo("no route to host");
    }
}
