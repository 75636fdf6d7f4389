version: 1
name: shop
listng: search
