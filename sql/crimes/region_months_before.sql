-- One row per month, source, region and area before a month.
select month, source, region, area, first_date, count, wanted from region_months where month < $month
