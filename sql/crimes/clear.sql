-- Removes what a rebuild writes afresh. Rows before `rebuilt.since` stay.
delete from counts where date >= (select since from rebuilt);
delete from area_counts where date >= (select since from rebuilt);
delete from blank_cells where date >= (select since from rebuilt);
delete from pile_ups where since >= (select since from rebuilt);
delete from region_months where month >= (select date_trunc('month', since) from rebuilt);
delete from row_fates where month is null or month >= (select date_trunc('month', since) from rebuilt);
delete from findings where kind <> 'overlap' or date >= (select since from rebuilt);
delete from count_settings;
delete from count_inputs;
delete from source_coverage;
delete from regions;
delete from coverage;
