package rlgateway.config;

import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.ConfigValueFactory;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import rlgateway.rules.Rate;

class QuantitiesTest {
    private static Setting written(String text) {
        return Section.of(ConfigValueFactory.fromMap(Map.of("value", text))).at("value");
    }

    @ParameterizedTest
    @CsvSource({
        "100/s, 100, 1000",
        "100r/s, 100, 1000",
        "30r/m, 30, 60000",
        "100/minute, 100, 60000",
        "100 per hour, 100, 3600000",
        "' 100 / MIN ', 100, 60000",
        "5/15min, 5, 900000",
        "5 requests per 15 minutes, 5, 900000",
        "1/250ms, 1, 250",
        "3/1.5s, 3, 1500",
        "1000.0/30d, 1000, 2592000000"
    })
    void ratesAsPeopleWriteThem(String text, long limit, long windowMillis) {
        assertThat(Quantities.rate(written(text))).isEqualTo(new Rate(limit, windowMillis));
    }

    @ParameterizedTest
    @CsvSource({"32KiB, 32768", "32k, 32768", "1M, 1048576", "1MB, 1000000", "1.5 kb, 1500", "0B, 0"})
    void sizes(String text, long bytes) {
        assertThat(Quantities.size(0, Long.MAX_VALUE).apply(written(text))).isEqualTo(bytes);
    }

    @Property(tries = 200, seed = "1")
    void aRateReadsAsItPrints(
            @ForAll @net.jqwik.api.constraints.LongRange(min = 1, max = Quantities.MOST_TOKENS) long limit,
            @ForAll @net.jqwik.api.constraints.LongRange(min = 1, max = 31_622_400_000L) long windowMillis) {
        Rate rate = new Rate(limit, windowMillis);
        assertThat(Quantities.rate(written(rate.toString()))).isEqualTo(rate);
    }
}
